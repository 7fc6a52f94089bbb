package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/inspect/disasm"
	hloprinter "github.com/weft/weft/internal/ir/mlir/printer"
)

// planStage follows the engine's stages.
const planStage = "plan"

func stages() []string { return append(compiler.Stages(), planStage) }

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
			i := &inspection{inspectFlags: &flags}
			if err := interruptible(cmd.Context(), func() error { return i.examine(cmd.Context(), modelPath) }); err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			var err error
			switch {
			case flags.asJSON:
				err = i.writeJSON(out)
			case flags.stage != "" || flags.assembly:
				printNotes(cmd, i.Notes)
				err = i.writeListings(out)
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
	flags.Func("ir", "print the program after the pass `NAME`: "+strings.Join(stages(), ", "), f.setStage)
	flags.BoolVar(&f.assembly, "asm", false, "print the generated code as annotated assembly")
	flags.Func("isa", "generate `avx2|avx512|neon` code (default this processor's)", f.setLevel)
	flags.Func("shape", "give an input's shape, as `NAME=1x3x224x224`", f.addShape)
	flags.Func("dim", "give an open dimension its size, as `NAME=8`; a first axis with no name is batch", f.addDim)
	flags.Func("threads", "plan for `N` threads (default all cores)", countInto(&f.threads))
	f.registerInputs(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "ir", "asm")
	checkInputs := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		several := slices.ContainsFunc(f.dims, func(d dimension) bool { return len(d.lengths) > 1 })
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
	if f.stage = value; !slices.Contains(stages(), value) {
		return errors.New("want one of " + strings.Join(stages(), ", "))
	}
	return nil
}

func (f *inspectFlags) setLevel(value string) error {
	for _, level := range []isa.Level{isa.AVX2, isa.AVX512, isa.NEON} {
		if value == level.String() {
			f.level = level
			return nil
		}
	}
	return errors.New("want avx2, avx512 or neon")
}

// writeListings writes the IR or the assembly of each program. A stage is shown even if a later one has failed.
func (i *inspection) writeListings(w io.Writer) error {
	programs := i.recorder.Programs()
	for n, p := range programs {
		if comment := "//"; len(programs) > 1 {
			if i.assembly {
				comment = ";"
			}
			fmt.Fprintf(w, "%s program %d of %d\n", comment, n+1, len(programs))
		}
		switch {
		case p.Stages[i.stage] != nil:
			fmt.Fprint(w, hloprinter.Options{Brief: true}.Print(p.Stages[i.stage]))
		case p.Code == nil:
		case i.assembly:
			disasm.Write(w, p, i.generated)
		default:
			p.WriteSchedule(w)
		}
	}
	return i.failure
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
