package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/compiler"
)

func newBackendCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backend",
		Short: "Say which back end runs models here by default, and why",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			backend, why := compiler.DefaultBackend()
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%v: %s\n", backend, why); err != nil {
				return failure{err}
			}
			return nil
		},
	}
}

// backendNotes tells a user who left the choice of back end open that it fell on the interpreter.
func backendNotes(asked compiler.Backend) []string {
	if asked != compiler.Default || compiler.NativeUnavailable() == nil {
		return nil
	}
	return []string{fmt.Sprintf("running on the interpreter, because %v", compiler.NativeUnavailable())}
}
