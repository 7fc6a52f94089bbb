// Package mpitest starts the running test binary as an MPI job on this host.
package mpitest

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// roleVariable tells a rank what to do in place of running tests.
const roleVariable = "WEFT_MPI_TEST_ROLE"

// Role is what Run was asked for, in a rank that it has started, and otherwise "".
func Role() string { return os.Getenv(roleVariable) }

// Launcher is the mpirun of one implementation.
type Launcher struct {
	name, program string
	flags         []string
}

// The flags keep all traffic in shared memory and on the loopback interface.
var launchers = []Launcher{
	{"OpenMPI", "mpirun.openmpi", []string{
		"--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "^tcp,openib,ofi,uct", "--mca", "oob_tcp_if_include", "lo",
		"--mca", "odls_base_sigkill_timeout", "0",
	}},
	{"MPICH", "mpirun.mpich", []string{"-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,posix"}},
}

// Each runs a subtest for Open MPI and for MPICH, as Debian names them. One that is missing
// is skipped, unless WEFT_REQUIRE_MPI is set.
func Each[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(t T, l Launcher)) {
	for _, l := range launchers {
		t.Run(l.name, func(t T) {
			if _, err := exec.LookPath(l.program); err != nil && os.Getenv("WEFT_REQUIRE_MPI") != "" {
				t.Fatal(err)
			} else if err != nil {
				t.Skip(err)
			}
			test(t, l)
		})
	}
}

// Run starts so many ranks in a role, with these arguments, and returns all that they print. It fails the test if they hang.
func (l Launcher) Run(t testing.TB, ranks int, role string, args ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, l.program, l.flags...)
	cmd.Args = append(append(cmd.Args, "-n", strconv.Itoa(ranks), os.Args[0]), args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second // so that it ends its ranks
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		t.Fatalf("the job hangs:\n%s", output)
	}
	return string(output), err
}
