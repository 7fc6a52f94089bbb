// Command dataparallel trains a small network on several cores or machines, and keeps
// checkpoints. However many replicas share the work, the weights are the same but for rounding.
//
//	go run ./examples/dataparallel -replicas 4
//	go build ./examples/dataparallel && mpirun -n 4 ./dataparallel -mpi -checkpoint run.safetensors
//
// If the job is killed, the same command goes on from the last checkpoint.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"

	"github.com/weft/weft"
	"github.com/weft/weft/mpi"
	"github.com/weft/weft/tensorfile"
)

type settings struct {
	replicas, epochs int
	mpi              bool
	checkpoint       string
}

func main() {
	var s settings
	flag.IntVar(&s.replicas, "replicas", 2, "divide each batch among `N` replicas in this process")
	flag.BoolVar(&s.mpi, "mpi", false, "run one replica in each process that mpirun or srun starts")
	flag.IntVar(&s.epochs, "epochs", 20, "train until the data has been seen `N` times")
	flag.StringVar(&s.checkpoint, "checkpoint", "", "keep the run in `F.safetensors`, which all machines must see, and resume from it")
	flag.Parse()
	if flag.NArg() != 0 {
		flag.Usage()
		os.Exit(2)
	}
	log.SetFlags(0)
	if err := s.run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (s settings) run(ctx context.Context, report io.Writer) error {
	if !s.mpi {
		return s.train(ctx, weft.CPUs(s.replicas), true, report)
	}
	world, err := mpi.Open()
	if err != nil {
		return err
	}
	return errors.Join(s.train(ctx, world.Devices(), world.Rank() == 0, report), world.Close())
}

// train is the same in all processes, but only the one that leads reports and saves.
func (s settings) train(ctx context.Context, devices weft.Devices, leads bool, report io.Writer) error {
	run, data := newRun(), spirals()
	if s.checkpoint != "" {
		if saved, err := tensorfile.Load(s.checkpoint, run); err == nil {
			run = saved
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	shardedEpoch := weft.Jit(func(g *weft.Graph, run Run) Run {
		return weft.Shard(g, devices, data, func(r *weft.Replica, part Examples) Run { return run.epoch(g, r, part) },
			weft.WithAxis(1), weft.WithFirstShard())
	})
	for run.epochs() < s.epochs {
		if err := shardedEpoch.CallInto(ctx, run, &run); err != nil {
			return err
		}
		if !leads {
			continue
		}
		if s.checkpoint != "" {
			if err := tensorfile.Save(s.checkpoint, run); err != nil {
				return err
			}
		}
		fmt.Fprintf(report, "epoch %d on %v: loss %.4f\n", run.epochs(), devices, run.Loss)
	}
	return nil
}
