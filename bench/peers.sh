#!/usr/bin/env bash
# Installs a peer into its own environment, once, with micromamba, and prints its python.
# Use: "$(bench/peers.sh jax)" bench/compare.py --weft ./weft
set -euo pipefail
wheels=()
case ${1:-} in
  jax) packages=(python=3.12 'jaxlib=0.10.2=cpu*' jax=0.10.2 absl-py python-flatbuffers) ;;
  jax-newest) packages=(python=3.12 pip absl-py python-flatbuffers) wheels=(jax==0.12.2 jaxlib==0.12.2) ;;
  tensorflow) packages=(python=3.12 tensorflow-cpu=2.19.1) ;;
  onnx) packages=(python=3.11 'onnxruntime=1.26.0=*cpu' onnx=1.22.0) ;;
  torch) packages=(python=3.12 pytorch-cpu=2.10.0 transformers=5.17.0 timm=1.0.27 onnx onnxscript) ;;
  *) echo "usage: $0 jax|jax-newest|tensorflow|onnx|torch" >&2; exit 2 ;;
esac
prefix=${WEFT_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/weft-peers}/$1
[[ -x $prefix/bin/python ]] || micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}" >&2
((${#wheels[@]} == 0)) || "$prefix/bin/python" -m pip install -q --disable-pip-version-check "${wheels[@]}" >&2
echo "$prefix/bin/python"
