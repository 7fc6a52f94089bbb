package main

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/atomicfile"
	"github.com/weft/weft/internal/base/npy"
)

func newRunCommand() *cobra.Command {
	var flags programFlags
	var output string
	cmd := &cobra.Command{
		Use:   "run MODEL",
		Short: "Compile a model and run it",
		Long: `Compile a StableHLO file, a TensorFlow SavedModel or GraphDef, or an ONNX file, and run it.
A StableHLO program's inputs are named arg0, arg1... and its results out0, out1...`,
		Example: `  weft run model.mlir --inputs in.npz --output out.npz
  weft run model.mlir --input arg0=weights.npy --input arg1=examples.npy --vmap arg1
  weft run pipeline.onnx --inputs rows.csv --output scores.csv
  weft run saved_model/ --signature classify --inputs in.npz
  weft run graph.pb --input x=x.npy --fetch logits:0 --init init`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			if strings.EqualFold(filepath.Ext(output), ".tsv") {
				return errors.New("--output writes .npz and .csv files, but not .tsv")
			}
			limitGarbage()
			p, err := prepare(cmd, modelPath, &flags)
			if err != nil {
				return err
			}
			defer p.close()
			// A model that is cut compiles within the call.
			if err := interruptible(cmd.Context(), func() error { return p.call(cmd.Context(), flags.calls) }); err != nil {
				return err
			}
			outputs, err := p.outputs()
			if err != nil {
				return err
			}
			if output == "" {
				return printArrays(cmd.OutOrStdout(), outputs)
			}
			return atomicfile.Write(cmd.Context(), output, func(w io.Writer) error {
				if isCSV(output) {
					return writeCSV(w, p.in.outputs(p.source), outputs)
				}
				return npy.WriteArchive(w, outputs)
			})
		}),
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.debug, "debug", false, "run op by op, and stop at the first NaN or index out of range")
	cmd.Flags().StringVar(&output, "output", "", "write all results, by name, to `F.npz` or F.csv instead of printing them")
	return cmd
}
