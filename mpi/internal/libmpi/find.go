package libmpi

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault"
)

// Variable names the library to load, in place of a search.
const Variable = "WEFT_MPI_LIBRARY"

const howToInstall = "install Open MPI (apt install openmpi-bin, dnf install openmpi, brew install open-mpi) or MPICH (apt install mpich), " +
	"load your cluster's MPI module, or set " + Variable + " to the path of the library"

// candidates lists the names to try, with those of the launcher's own implementation first.
func candidates() []string {
	if name := os.Getenv(Variable); name != "" {
		return []string{name}
	}
	openMPI, mpich, either := []string{"libmpi.so.40"}, []string{"libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"}, "libmpi.so"
	if runtime.GOOS == "darwin" {
		openMPI, mpich, either = []string{"libmpi.40.dylib", "/opt/homebrew/lib/libmpi.40.dylib"}, []string{"libmpi.12.dylib", "/opt/homebrew/lib/libmpi.12.dylib"}, "libmpi.dylib"
	}
	if os.Getenv("OMPI_COMM_WORLD_SIZE") == "" && os.Getenv("PMI_RANK") != "" {
		return slices.Concat(mpich, openMPI, []string{either})
	}
	return slices.Concat(openMPI, mpich, []string{either})
}

// find loads the first candidate that is there.
func find() (library uintptr, name string) {
	if !supported {
		fault.Raise(fault.ErrUnsupported, "MPI needs Linux or macOS on amd64 or arm64, not %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	var causes []string
	for _, name := range candidates() {
		library, err := open(name)
		if err == nil {
			return library, name
		}
		causes = append(causes, err.Error())
	}
	panic(fault.New(fault.ErrUnsupported, "there is no MPI library: %s (%s)", howToInstall, strings.Join(causes, "; ")))
}

// keepSignals asks the libraries below MPI to install no handlers for faults, which Go needs for its panics.
func keepSignals() {
	for name, value := range map[string]string{
		"OMPI_MCA_opal_signal": "", "UCX_ERROR_SIGNALS": "", "UCX_DEBUG_SIGNO": "0", "IPATH_NO_BACKTRACE": "1", "HFI_NO_BACKTRACE": "1",
	} {
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // it fails only for a malformed name
		}
	}
}

// launched is the number of ranks that the launcher has announced, or 0.
func launched() int {
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return n
		}
	}
	return 0
}
