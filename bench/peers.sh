#!/usr/bin/env bash
# Installs a peer into its own environment, once, with micromamba, and prints its python.
# Use: "$(bench/peers.sh jax)" bench/compare.py --weft ./weft
set -euo pipefail
base='' wheels=() bare=()
case ${1:-} in
  jax) packages=(python=3.12 'jaxlib=0.10.2=cpu*' jax=0.10.2 absl-py python-flatbuffers) ;;
  jax-newest) packages=(python=3.12 pip absl-py python-flatbuffers) wheels=(jax==0.12.2 jaxlib==0.12.2) ;;
  tensorflow) packages=(python=3.12 tensorflow-cpu=2.19.1) ;;
  onnx) packages=(python=3.11 'onnxruntime=1.26.0=*cpu' onnx=1.22.0) ;;
  torch) packages=(python=3.12 pytorch-cpu=2.10.0 transformers=5.17.0 timm=1.0.27 onnx onnxscript) ;;
  # These add wheels to another peer. Bare wheels come without their requirements, which include telemetry.
  exporters) base=torch wheels=(onnxruntime==1.26.0) bare=(onnxruntime-genai==0.18.0) ;;
  runtimes) base=onnx bare=(openvino==2026.5.1) ;;
  classical) base=onnx wheels=(scikit-learn==1.9.1 skl2onnx==1.20.0 onnxmltools==1.16.0 xgboost-cpu==3.2.0 lightgbm==4.7.0) ;;
  *) echo "usage: $0 jax|jax-newest|tensorflow|onnx|torch|exporters|runtimes|classical" >&2; exit 2 ;;
esac
prefix=${WEFT_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/weft-peers}/$1
if [[ ! -x $prefix/bin/python && -z $base ]]; then
  micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}" >&2
elif [[ ! -x $prefix/bin/python ]]; then
  "$("$0" "$base")" -m venv --system-site-packages "$prefix"
fi
install=("$prefix/bin/python" -m pip install -q --disable-pip-version-check)
((${#wheels[@]} == 0)) || "${install[@]}" "${wheels[@]}" >&2
((${#bare[@]} == 0)) || "${install[@]}" --no-deps "${bare[@]}" >&2
echo "$prefix/bin/python"
