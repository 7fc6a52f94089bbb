package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

// shardFlags say which inputs to divide among how many replicas.
type shardFlags struct {
	shard    []string
	replicas int
}

func (f *shardFlags) registerShard(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.shard, "shard", nil, "split the inputs `A,B` on axis 0, run the model on each part, and join the results")
	cmd.Flags().Func("replicas", "make `N` parts, which run at the same time", countInto(&f.replicas))
}

func (f *shardFlags) checkShard() error {
	switch {
	case len(f.shard) > 0 && f.replicas == 0:
		return errors.New("--shard needs --replicas")
	case f.replicas > ir.MaxReplicas:
		return fmt.Errorf("--replicas must be at most %d", ir.MaxReplicas)
	case len(f.shard) == 0 && f.replicas > 0:
		return errors.New("--replicas needs --shard")
	}
	return nil
}

// sharding is what those flags ask of the inputs.
type sharding struct {
	replicas int // or 0
	split    []int
}

func (in *inputs) shardOver(ports []model.Port, flags shardFlags) error {
	in.replicas = flags.replicas
	for _, name := range flags.shard {
		i, err := model.Find(ports, name)
		switch {
		case err != nil:
			return err
		case slices.Contains(in.split, i):
			return fmt.Errorf("input %q is named twice", name)
		case in.arrays[i].Rank() == 0:
			return fmt.Errorf("input %q is a scalar, with no axis to split", name)
		case in.arrays[i].Shape[0]%in.replicas != 0:
			return fmt.Errorf("input %q is %v, and its length %d does not divide among %d replicas", name, in.arrays[i].Type, in.arrays[i].Shape[0], in.replicas)
		}
		in.split = append(in.split, i)
	}
	return nil
}

// partType is the type of input i as one replica gets it.
func (in *inputs) partType(i int) array.Type {
	t := in.arrays[i].Type
	if slices.Contains(in.split, i) {
		t.Shape = ir.With(t.Shape, 0, t.Shape[0]/in.replicas)
	}
	return t
}

// specialize gives the program that takes these inputs. Each replica of --shard runs all that --grad and --vmap ask.
// If pin is set, an input that spells a shape is fixed at its present value.
func (in *inputs) specialize(source model.Source, pin bool) (_ *dataflow.Whole, err error) {
	defer fault.Catch(&err)
	if open, ok := source.(interface{ ForReplicas(int) model.Source }); ok && in.replicas > 0 {
		source = open.ForReplicas(in.replicas)
	}
	w, err := in.specializePart(source, pin)
	if err != nil || in.replicas == 0 {
		return w, err
	}
	f, b := w.Func, ir.NewBuilder()
	var args, stacks []*ir.Value
	for i, param := range f.Body.Params {
		if slices.Contains(in.split, i) {
			args = append(args, b.Param(in.arrays[i].Type))
		} else {
			args = append(args, b.Param(param.Type))
		}
	}
	for _, i := range in.split {
		stacks = append(stacks, b.CutAxis(args[i], 0, in.replicas))
	}
	body := b.Region([]array.Type{array.Of(array.Int32)}, func([]*ir.Value) []*ir.Value {
		for _, i := range in.split {
			args[i] = b.Param(in.partType(i))
		}
		return ir.NewRewriter(b, f, nil).Inline(f.Body, args)
	})
	results := slices.Clone(b.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(in.replicas)}, stacks, body))
	outputs, agreed := len(results)-len(w.Written), ir.Agreed(body)
	for i, stack := range results {
		switch {
		case i < outputs:
			results[i] = b.JoinShards(stack, 0)
		case agreed[i]:
			results[i] = b.Row(stack, 0)
		default:
			return nil, fmt.Errorf("--shard: the model writes the variable %q, whose value would differ between the replicas", w.Written[i-outputs].Name)
		}
	}
	w.Func = b.Finish(f.Name, results...)
	return w, nil
}
