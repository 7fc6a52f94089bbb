package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/weft/weft/internal/pass"
	_ "github.com/weft/weft/internal/testing/verify"
)

// The program runs by itself, because weft names a user's line in its errors, and this test is no user.
func TestContract(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command")
	}
	program := exec.CommandContext(t.Context(), "go", "run", ".")
	program.Env = append(os.Environ(), pass.VerifyVariable+"=1")
	if said, err := program.CombinedOutput(); err != nil || string(said) != "ok\n" {
		t.Errorf("got the error %v and the output %q", err, said)
	}
}
