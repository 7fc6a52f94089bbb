package pass

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// The environment variables for debugging the compiler. Each is read once.
const (
	// VerifyVariable, if it is not empty, has the result of every stage verified.
	VerifyVariable = "WEFT_VERIFY"
	// DumpVariable lists, with commas, the stages whose results are printed to standard error, or is "all".
	// The other stages print only their names.
	DumpVariable = "WEFT_DUMP"
)

var (
	verifying atomic.Bool
	dumped    = os.Getenv(DumpVariable)
)

func init() { verifying.Store(os.Getenv(VerifyVariable) != "") }

// VerifyAlways turns verification on for the rest of the process. It is for tests.
func VerifyAlways() { verifying.Store(true) }

func dump(name string, form Form) {
	if dumped == "" {
		return
	}
	text := "// ----- " + name + "\n"
	if dumped == "all" || slices.Contains(strings.Split(dumped, ","), name) {
		text += form.String()
	}
	fmt.Fprint(os.Stderr, text) // in one piece, since compilations may run side by side
}
