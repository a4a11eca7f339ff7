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

# The system lets go of such a lock when its holder dies. A Mac has no flock command, but it has Perl.
lock() {
  if command -v flock >/dev/null; then
    flock ${1:+-n} 9
  else
    perl -e 'use Fcntl ":flock"; open(LOCK, ">&=9") && flock(LOCK, LOCK_EX | ($ARGV[0] ? LOCK_NB : 0)) or exit 1' "$1"
  fi
}

# In a damaged environment, this name can lead to the computer's own Python.
is_ours() { starts "$python" -I -c {{is_ours}}; }
works() { starts "$python" -I -c {{works}}; }
is_ready() { [ -f "$environment/ready" ] && works; }
add() { is_ours && "$uv" pip install --python "$python" --compile-bytecode "$@"; }

set_up() (
  mkdir -p "$store" && exec 9>>"$store/lock" || exit
  lock at-once || { echo {{waiting}}; lock; }
  is_ready && exit
  echo {{setting_up}}
  # A hospital's proxy signs with a certificate that only the system knows. Older uv reads the second name.
  export UV_SYSTEM_CERTS="${UV_SYSTEM_CERTS:-true}"
  export UV_NATIVE_TLS="${UV_NATIVE_TLS:-$UV_SYSTEM_CERTS}"
  # uv splits the path of a requirements file at its spaces.
  cd "$kit/program" && find_uv && rm -rf "$environment" &&
    "$uv" venv --quiet --no-project --python {{pythons}} "$environment" &&
    add --no-build --requirement requirements.txt && add --no-deps ./{{wheel}} &&
    "$python" -I -c {{works}} >/dev/null && touch "$environment/ready"
)

if [ $# -eq 0 ]; then
  clicked=1
  # Not in the kit, which may be passed on, nor among the documents, which are often copied to a cloud.
  reports=$HOME/{{reports}}
  (umask 077 && mkdir -p "$reports")
  set -- serve "$kit" --clinic "$kit/clinic.yaml" --out "$reports"
fi
if is_ready || set_up >&2; then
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
