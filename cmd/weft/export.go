package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/atomicfile"
	"github.com/weft/weft/internal/emit/export"
	"github.com/weft/weft/internal/ir"
)

func newExportCommand() *cobra.Command {
	var flags programFlags
	var output string
	cmd := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a model as StableHLO that XLA accepts",
		Long: `Write a model, simplified and with its transforms applied, as StableHLO text.
Inputs give only their dtypes and shapes. They are needed for --vmap, --grad, --shard and symbolic dimensions.`,
		Example: `  weft export model.mlirbc -o model.mlir
  weft export model.mlir --inputs in.npz --vmap arg1 -o batched.mlir`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			var text string
			var notes []string
			err := interruptible(cmd.Context(), func() error {
				announce(cmd.Context(), "exporting "+modelPath)
				f, noted, err := programToExport(modelPath, &flags)
				notes = noted
				if err == nil {
					text, err = export.StableHLO(f)
				}
				return err
			})
			if err != nil {
				return err
			}
			printNotes(cmd, notes)
			write := func(w io.Writer) error {
				_, err := io.WriteString(w, text)
				return err
			}
			if output == "" {
				return write(cmd.OutOrStdout())
			}
			return atomicfile.Write(cmd.Context(), output, write)
		}),
	}
	flags.registerInputs(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `F.mlir` instead of printing")
	return cmd
}

func programToExport(modelPath string, flags *programFlags) (_ *ir.Func, notes []string, _ error) {
	given, err := readFiles(flags)
	if err != nil {
		return nil, nil, err
	}
	source, err := loadModel(modelPath, flags.loading(), given)
	if err != nil {
		return nil, nil, err
	}
	if err := readTables(source.Inputs(), given, flags); err != nil {
		return nil, nil, err
	}
	if len(flags.archives)+len(flags.files)+len(flags.vmap)+len(flags.grad)+len(flags.shard) == 0 {
		for _, port := range source.Inputs() {
			if port.IsOpen() {
				return nil, nil, fmt.Errorf("input %q has a symbolic dimension; give --inputs to fix its size", port.Name)
			}
			given[port.Name] = &array.Array{Type: port.Type}
		}
	}
	in, err := bindInputs(source.Inputs(), given, flags)
	if err != nil {
		return nil, nil, err
	}
	whole, err := in.trace(source)
	if err != nil {
		return nil, nil, err
	}
	return whole.Func, in.notes, nil
}
