# shellcheck shell=bash
# Installs the committed tree as a user would: by a git URL, and from the module zip that this yields.
release_module=github.com/weft/weft
release_contract=$PWD/test/contract/main.go

# installs NAME VARIABLE=VALUE... installs the command and runs the contract, with a module cache of their own.
installs() (
  local home=$scratch/release-$1
  shift
  export GOMODCACHE=$home/modules GOBIN=$home/bin GOFLAGS=-modcacherw GOSUMDB=off GOWORK=off "${@?}"
  mkdir -p "$home/user" && cd "$home/user" || return
  go install -trimpath "$release_module/cmd/weft@latest" && "$GOBIN/weft" --version || return
  cp "$release_contract" . && go mod init user 2>/dev/null && go get "$release_module@latest" 2>/dev/null &&
    go run -trimpath -mod=mod . >said && cat said && [[ $(<said) == ok ]]
)

release() {
  local origin=$scratch/release.git dependencies
  go mod download && dependencies=file://$(go env GOMODCACHE)/cache/download || return
  # The tag is in this copy alone.
  git clone -q --bare . "$origin" && git -C "$origin" tag -f v0.999.0 "$(git rev-parse HEAD)" || return
  installs git GOPROXY="$dependencies" GONOPROXY="$release_module" \
    GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0="url.file://$origin.insteadOf" GIT_CONFIG_VALUE_0="https://$release_module" \
    GIT_CONFIG_KEY_1=protocol.file.allow GIT_CONFIG_VALUE_1=always GIT_ALLOW_PROTOCOL=file &&
    installs zip GOPROXY="file://$scratch/release-git/modules/cache/download" GONOPROXY=none
}

step "install from git and from a module zip" release
