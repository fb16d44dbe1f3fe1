#!/usr/bin/env bash
# Gradescope runs this once, as root on Ubuntu, whose own Python is too old for banditlab.
set -euo pipefail
umask 022 # students' code runs as other users, who must be able to read the installation

installer=$(mktemp -d)
if ! python3 -m venv "$installer"; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv
  python3 -m venv --clear "$installer"
fi
"$installer/bin/pip" install --quiet uv

export UV_PYTHON_INSTALL_DIR=/opt/banditlab/python UV_NO_CACHE=1
python=/opt/banditlab/env/bin/python
"$installer/bin/uv" venv --python 3.15 /opt/banditlab/env
"$installer/bin/uv" pip install --python "$python" --compile-bytecode \
  --requirements /autograder/source/requirements.txt
rm -r "$installer"

libraries=$("$python" -c "import sysconfig; print(sysconfig.get_path('purelib'))")
cp -r /autograder/source/banditlab "$libraries"
"$python" -m compileall -q "$libraries/banditlab"
chmod -R a+rX,go-w /opt/banditlab
