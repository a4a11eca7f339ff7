// The child's view in a window of its own, for a second screen. The keys work here too.
import { commandOf, request } from "./api.js";
import { connectStage, enterStage, isInView } from "./stage.js";

const enter = () => isInView() || enterStage(false).catch(() => {});
connectStage(false);
addEventListener("click", enter);
addEventListener("keydown", (event) => {
  const command = commandOf(event);
  if (!isInView() && (command === "next" || event.key.toLowerCase() === "f")) enter();
  else if (command) request("POST", `commands/${command}`).catch(() => {});
});
