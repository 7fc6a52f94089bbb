# shellcheck shell=bash
# StableHLO's public test data as case folders (see bench/harness/cases.py). It is not in the repository:
# $WEFT_STABLEHLO_CASES names the archive.
stablehlo_archive=${WEFT_STABLEHLO_CASES:-../shared/cases/stablehlo.tar.xz}
stablehlo_cases=$scratch/stablehlo

# some_cases COMMAND N FLAGS runs every Nth of the StableHLO cases. Without them, its step is skipped.
some_cases() {
  local folders
  [[ -d $stablehlo_cases ]] || { echo "There is no $stablehlo_archive."; return "$skip_status"; }
  mapfile -t folders < <(find "$stablehlo_cases" -name case.json -printf '%h\n' | sort | sed -n "1~$2p")
  "$venv/bin/python" bench/check.py "$1" "${folders[@]}" --flags="$3"
}

if [[ -f $stablehlo_archive ]]; then
  mkdir "$stablehlo_cases"
  tar -xJf "$stablehlo_archive" -C "$stablehlo_cases"
fi
step "StableHLO cases, native" some_cases "$weft" 1 "--backend native"
step "StableHLO cases, interpreter" some_cases "$weft" 4 "--backend interp"
