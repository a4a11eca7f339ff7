#!/bin/sh
# Opens the screening page of this kit. With arguments, it runs `asd-vam ARGUMENTS` instead.
# The first start installs asd-vam into a folder of the user's own. Later starts need no internet.
kit=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 1
store=${XDG_DATA_HOME:-$HOME/.local/share}/asd-vam
environment=$store/{{build}}
python=$environment/bin/python

# Some Linux desktops run a double-clicked script unseen, and then nobody could stop it.
if [ $# -eq 0 ] && [ ! -t 0 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ] && [ -z "$ASD_VAM_WINDOW" ]; then
  export ASD_VAM_WINDOW=1
  for terminal in 'gnome-terminal --' 'konsole -e' 'xfce4-terminal -x' 'x-terminal-emulator -e' 'xterm -e'; do
    command -v "${terminal% *}" >/dev/null && exec $terminal sh "$kit/${0##*/}"
  done
fi

starts() { "$@" >/dev/null 2>&1; }

has_python() {
  # On a Mac without the developer tools, python3 only offers to install them.
  [ "$(uname)" != Darwin ] || [ "$(command -v python3)" != /usr/bin/python3 ] || starts xcode-select -p || return
  starts python3 -m pip --version
}

# uv installs the libraries, and a Python if the computer has none that fits.
find_uv() {
  uv=uv
  starts "$uv" --version && return
  uv=$store/tools/bin/uv
  starts "$uv" --version && return
  has_python && python3 -m pip install --quiet --upgrade --target "$store/tools" uv && starts "$uv" --version && return
  installer=https://astral.sh/uv/install.sh
  if command -v curl >/dev/null; then curl -LsSf "$installer"; else wget -qO- "$installer"; fi |
    UV_UNMANAGED_INSTALL="$store/tools/bin" sh
  starts "$uv" --version
}

set_up() (
  echo {{setting_up}}
  # uv splits the path of a requirements file at its spaces.
  cd "$kit/program" && mkdir -p "$store" && find_uv && rm -rf "$environment" &&
    "$uv" venv --quiet --no-project --python {{pythons}} "$environment" &&
    "$uv" pip install --python "$python" --compile-bytecode --no-build --requirement requirements.txt &&
    "$uv" pip install --python "$python" --compile-bytecode --no-deps ./{{wheel}} &&
    touch "$environment/ready"
)

[ $# -gt 0 ] || { clicked=1; set -- serve "$kit" --clinic "$kit/clinic.yaml"; }
if { [ -f "$environment/ready" ] && starts "$python" -V; } || set_up >&2; then
  [ -n "$clicked" ] && [ -t 0 ] || exec "$python" -I -m asd_vam "$@"
  "$python" -I -m asd_vam "$@" && exit
else
  echo {{setup_failed}} >&2
fi
# The window would close before anyone has read the error.
if [ -n "$clicked" ] && [ -t 0 ]; then
  echo {{press_enter}}
  read -r _
fi
exit 1
