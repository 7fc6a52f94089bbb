package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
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

// sharded applies --shard to fn.
func (s sharding) sharded(fn function) function {
	return func(g *weft.Graph, all []weft.Tensor) []weft.Tensor {
		return weft.Shard(g, weft.CPUs(s.replicas), ir.Pick(all, s.split), func(_ *weft.Replica, part []weft.Tensor) []weft.Tensor {
			return fn(g, replaced(all, s.split, part))
		})
	}
}
