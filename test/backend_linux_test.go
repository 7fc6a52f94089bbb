//go:build amd64 || arm64

package test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weft/weft"
)

// The child gives up the right to make memory executable, as systemd's MemoryDenyWriteExecute has a service do.
func TestAProcessThatMayNotMapCodeInterprets(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
			t.Skip("PR_SET_MDWE needs Linux 6.3:", err)
		}
	}
	if reportInChild() {
		return
	}
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
	const cause = "cannot map executable memory: permission denied"
	childReports(t, "", "interp: "+cause, fourteen, ".*no native back end here: "+cause, fourteen)
}
