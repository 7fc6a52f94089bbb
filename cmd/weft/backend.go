package main

import (
	"fmt"

	"github.com/weft/weft"
	"github.com/spf13/cobra"
)

func newBackendCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backend",
		Short: "Say which back end runs models here by default, and why",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			backend, why := weft.DefaultBackend()
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%v: %s\n", backend, why); err != nil {
				return failure{err}
			}
			return nil
		},
	}
}

// anyBackend is the value of --backend when it is not given.
const anyBackend weft.Backend = 0

// nativeHere reports whether this process can run native code.
func nativeHere() bool {
	backend, _ := weft.DefaultBackend()
	return backend == weft.Native
}

// backendNotes tells a user who left the choice of back end open that it fell on the interpreter.
func backendNotes(asked weft.Backend) []string {
	if asked != anyBackend || nativeHere() {
		return nil
	}
	_, why := weft.DefaultBackend()
	return []string{"running on the interpreter, because " + why}
}
