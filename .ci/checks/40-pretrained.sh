# shellcheck shell=bash
# The examples on real weights, which are a module of their own. The models, 450 MB, go to Hugging Face's cache.
in_pretrained() (cd examples/pretrained && "$@")

step "pretrained examples: go.mod is tidy" in_pretrained go mod tidy -diff
step "pretrained examples: go vet" in_pretrained go vet ./...
step "pretrained examples: golangci-lint" in_pretrained "$golangci/bin/golangci-lint" run ./...
step "pretrained examples: tests with the real models" \
  in_pretrained go test -count=1 ./generate ./search ./internal/tokens -real
step "pretrained examples: tuning a tiny model" in_pretrained go test ./tune
step "pretrained examples: downloads" in_pretrained go test ./internal/hub
