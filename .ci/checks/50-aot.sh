# shellcheck shell=bash
# Code compiled ahead of time, on arm64, on older x86 processors, as C++ and on platforms that it does not support.
step "ahead-of-time code elsewhere" go test ./aot -run 'InAnotherModule|WithGCC|ChoosesALevel' -elsewhere
