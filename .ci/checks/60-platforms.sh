# shellcheck shell=bash
# A short set under emulation. docs/platforms.md tells how to run all the tests so.

# emulated NAME GOARCH EMULATOR... builds the command and writes $scratch/NAME, which runs it.
emulated() {
  local script=$scratch/$1
  GOARCH=$2 go build -o "$script.bin" ./cmd/weft &&
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${*:3}" "$script.bin" >"$script" && chmod +x "$script"
}

# says COMMAND LINE checks the command's default back end.
says() {
  local got
  got=$("$1" backend) && echo "$got" && [[ $got == "$2" ]]
}

on_arm64() {
  emulated weft-arm64 arm64 qemu-aarch64-static &&
    says "$scratch/weft-arm64" "native: neondot code for arm64" &&
    QEMU_CPU=cortex-a57 says "$scratch/weft-arm64" "native: neon code for arm64" &&
    .ci/test-on arm64 ./internal/{compiler,machine/target,run/driver} \
      -skip 'NativeAgrees/(straight|all|complex|buffers|rows|large|across|checks|masked)' \
      -run 'NativeAgrees|EdgeValues|EveryTailOfEveryWidth|TopKOfLongRows|Megabyte|Polls|MultiplyAdds|Dots|Profiler|NarrowProductsAgree|FFTAgrees' &&
    QEMU_CPU=cortex-a57 .ci/test-on arm64 ./internal/compiler -run NarrowProductsAgree
}

without_avx2() {
  emulated weft-nehalem amd64 qemu-x86_64-static -cpu Nehalem &&
    says "$scratch/weft-nehalem" "interp: this processor lacks AVX2, FMA or BMI1" &&
    .ci/test-on no-avx2 . ./test -run 'Example|DefaultBackend'
}

step "arm64 under qemu" on_arm64
step "StableHLO cases, arm64 under qemu" some_cases "$scratch/weft-arm64" 25 "--backend native"
step "x86-64 without AVX2 under qemu" without_avx2
step "StableHLO cases, x86-64 without AVX2 under qemu" some_cases "$scratch/weft-nehalem" 100 ""
