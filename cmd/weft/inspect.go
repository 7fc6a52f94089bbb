package main

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/listing"
	"github.com/weft/weft/internal/run/manifest"
)

// inspectFlags say what to look at, and what to show of it.
type inspectFlags struct {
	buildFlags
	asJSON, assembly bool
	stage            string
	level            isa.Level // or 0 for this processor's
}

func newInspectCommand() *cobra.Command {
	var flags inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Describe a model and what it is compiled to",
		Long: `Describe a model: its signatures, variables and ops, those that weft does not support,
where it is cut or falls back, and the memory that it is planned to take.
It needs no inputs. Open dimensions come from --dim, --shape or --inputs, and are otherwise 1.
A model that is cut is run, if all its inputs are given, to find the later pieces.`,
		Example: `  weft inspect model.onnx
  weft inspect model.onnx --dim batch=8 --json
  weft inspect model.mlir --ir layout
  weft inspect model.mlir --asm --isa neon`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			if flags.assembly {
				flags.stage = listing.Assembly
			}
			i := &inspection{inspectFlags: &flags, recorder: inspect.Recorder{Listed: flags.stage}}
			if err := interruptible(cmd.Context(), func() error { return i.examine(cmd.Context(), modelPath) }); err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			var err error
			switch {
			case flags.asJSON:
				err = i.writeJSON(out)
			case flags.stage != "":
				printNotes(cmd, i.Notes)
				listing.Write(out, &i.recorder) // A stage is shown even if a later one has failed.
				err = i.failure
			default:
				i.writeText(out)
			}
			return errors.Join(err, out.Flush())
		}),
	}
	flags.register(cmd)
	return cmd
}

func (f *inspectFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object, with sizes in bytes")
	flags.Func("ir", "print the program after the stage `NAME`: "+strings.Join(listing.Stages(), ", "), f.setStage)
	flags.BoolVar(&f.assembly, "asm", false, "print the generated code as annotated assembly")
	flags.Func("isa", "generate code for the instruction `set` "+isa.Choices()+" (default this processor's)", f.setLevel)
	flags.Func("shape", "give an input's shape, as `NAME=1x3x224x224`", f.addShape)
	flags.Func("dim", "give an open dimension its size, as `NAME=8`; a first axis with no name is batch", f.addDim)
	flags.Func("threads", "plan for `N` threads (default all cores)", countInto(&f.threads))
	f.registerInputs(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "ir", "asm")
	checkInputs := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		several := slices.ContainsFunc(f.dims, func(d manifest.Dim) bool { return d.Count() > 1 })
		for _, shapes := range f.shapes {
			several = several || len(shapes) > 1
		}
		if several {
			return errors.New("inspect takes one size for each --dim and --shape")
		}
		return checkInputs(cmd, args)
	}
}

func (f *inspectFlags) setStage(value string) error {
	f.stage = value
	if !slices.Contains(listing.Stages(), value) {
		return errors.New("want one of " + strings.Join(listing.Stages(), ", "))
	}
	return nil
}

func (f *inspectFlags) setLevel(value string) error {
	for _, level := range isa.All() {
		if value == level.String() {
			f.level = level
			return nil
		}
	}
	return errors.New("want " + isa.Choices())
}

// examine fills in the findings. Its error is for a model that cannot be read, or inputs that do not suit it.
func (i *inspection) examine(ctx context.Context, modelPath string) error {
	announce(ctx, "loading "+modelPath)
	l, err := i.load(modelPath)
	if err != nil || i.failure != nil {
		return err
	}
	in, err := i.bind(l)
	if err != nil || i.failure != nil {
		return err
	}
	announce(ctx, "compiling")
	i.compile(ctx, l.source, in)
	return ctx.Err()
}
