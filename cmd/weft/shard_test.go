package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func wantPrinted(t *testing.T, want string, args ...string) {
	t.Helper()
	got := command(t.Context(), args...)
	got.Stdout = strings.Join(strings.Fields(got.Stdout), " ")
	wantEqual(t, got, outcome{Stdout: want, Stderr: notesOf(args)})
}

func TestShard(t *testing.T) {
	inputs := axpyInputs(t, arrays{"arg1": array.From([]float32{1, 2, 3, 0, 0, 1}, 6)})
	const want = "out0: float32[6] [ 12 24 -24 10 20 -28] out1: float32[2] [12 2]"
	split := []string{"--inputs", inputs, "--shard", "arg1", "--replicas", "2"}
	run := append([]string{"run", axpy}, split...)
	wantPrinted(t, want, run...)
	wantPrinted(t, want, append(run, "--backend", "interp")...)
	wantPrinted(t, "grad_arg0: float32[2] [6 1]", append(run, "--grad", "arg0")...)
	exported := command(t.Context(), append([]string{"export", axpy}, split...)...).Stdout
	wantPrinted(t, want, "run", save(t, "sharded.mlir", exported), "--inputs", inputs)
	wantPrinted(t, "out0: float32[2,3] [[ 11 22 -27] [ 12 24 -24]] out1: float32[2] [ 6 12]", "run", axpy,
		"--inputs", axpyInputs(t, arrays{"arg0": array.From([]float32{1, 2}, 2)}), "--vmap", "arg0", "--shard", "arg0", "--replicas", "2")

	wantRefusal(t, `input "arg1" is float32[6], and its length 6 does not divide among 4`, append(run, "--replicas", "4")...)
	wantRefusal(t, "once --shard has split it in 3", append(run, "--replicas", "3")...)
	wantRefusal(t, `input "arg0" is a scalar`, append(run, "--shard", "arg0")...)
	wantRefusal(t, "named twice", append(run, "--shard", "arg1")...)
	for flag, value := range map[string]string{"--shard": "arg1", "--replicas": "2"} {
		if got := command(t.Context(), "run", axpy, flag, value); got.Status != exitUsage || !strings.Contains(got.Stderr, flag+" needs") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestShardRunsTheCodeOfOneReplica(t *testing.T) {
	model := save(t, "m.mlir", `func.func @main(%x: tensor<1xui32>) -> (tensor<1xui32>, tensor<ui32>) {
		%sum = "stablehlo.cross-replica-sum"(%x) {replica_groups = dense<> : tensor<0x0xi64>} : (tensor<1xui32>) -> tensor<1xui32>
		%id = stablehlo.replica_id : tensor<ui32>
		return %sum, %id : tensor<1xui32>, tensor<ui32> }`)
	wantPrinted(t, "out0: uint32[3] [6 6 6] out1: uint32[3] [0 1 2]", "run", model,
		"--input", "arg0="+saveArray(t, array.From([]uint32{1, 2, 3}, 3)), "--shard", "arg0", "--replicas", "3")
	wantPrinted(t, "out0: uint32[1] [5] out1: uint32[] 0", "run", model, "--input", "arg0="+saveArray(t, array.From([]uint32{5}, 1)))
}
