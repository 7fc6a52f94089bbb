package stablehlo

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

// testdata/make_sharded.py takes the expected results from XLA.
func TestShardMapAgreesWithXLA(t *testing.T) {
	for _, name := range []string{"sharded.mlir", "sharded.jaxexport"} {
		f, inputs, want := peerCase(name, read(name))
		wantResults(t, run(t, f, inputs...), want...)
		wantResults(t, run(t, must(translate.ParseFunc(printer.Print(f))), inputs...), want...)
		exported := must(exportText(f))
		if !strings.Contains(exported, "mhlo.num_replicas = 4") {
			t.Errorf("the export does not ask for four replicas:\n%s", exported)
		}
		wantResults(t, run(t, must(translate.ParseFunc(exported)), inputs...), want...)
	}
}

func TestGenericManualComputationOnReorderedDevices(t *testing.T) {
	f := must(translate.ParseFunc(`module {
	  "sdy.mesh"() <{mesh = #sdy.mesh<["a"=2, "b"=2], device_ids=[3, 0, 1, 2]>, sym_name = "mesh"}> : () -> ()
	  func.func @main(%x: tensor<4xui32>) -> tensor<4xui32> {
	    %r = "sdy.manual_computation"(%x) <{in_shardings = #sdy.sharding_per_value<[<@mesh, [{"b", "a", ?}p0]>]>,
	        manual_axes = #sdy<manual_axes{"a", "b"}>, out_shardings = #sdy.sharding_per_value<[<@mesh, [{"a", "b"}], replicated={}>]>}> ({
	    ^bb0(%part: tensor<1xui32>):
	      %id = stablehlo.partition_id : tensor<ui32>
	      %ids = stablehlo.reshape %id : (tensor<ui32>) -> tensor<1xui32>
	      %sum = stablehlo.add %part, %ids : tensor<1xui32>
	      "sdy.return"(%sum) : (tensor<1xui32>) -> ()
	    }) : (tensor<4xui32>) -> tensor<4xui32>
	    return %r : tensor<4xui32>
	  }
	}`))
	wantResults(t, run(t, f, array.From([]uint32{10, 20, 30, 40}, 4)), array.From([]uint32{13, 30, 21, 42}, 4))
}

// replicaCode is a module whose one op takes %x, and gives %r of the same type.
func replicaCode(attributes, op string) string {
	return fmt.Sprintf(`module attributes {%s} { func.func @main(%%x: tensor<i32>) -> tensor<i32> {
		%%r = %s : (tensor<i32>) -> tensor<i32>
		return %%r : tensor<i32> } }`, attributes, op)
}

// byMesh gives replica groups along some axes of a mesh of two by two.
func byMesh(devices, axes string) string {
	return `replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes=[<name = "a", size = 2>, <name = "b", size = 2>]` +
		devices + `>, axes = [` + axes + `]>`
}

func TestMalformedGroupsOfAMesh(t *testing.T) {
	for _, c := range [][2]string{
		{byMesh("", `"c"`), "the mesh lacks it"},
		{byMesh("", `"a", "a"`), "twice"},
		{byMesh("", `#stablehlo.axis_ref<name = "a", sub_axis_info = (1)2>`), "a part of a mesh's axis"},
		{byMesh(", device_ids=dense<0> : tensor<4xi64>", `"a"`), "must be an order"},
		{byMesh(", device_ids=7", `"a"`), "devices of a mesh are malformed"},
		{byMesh(", colour=7", `"a"`), "colour is not known"},
		{`replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @absent, axes = []>`, "absent is not defined"},
	} {
		_, err := Parse("m", []byte(replicaCode("", `"stablehlo.collective_broadcast"(%x) {`+c[0]+`}`)))
		if err == nil || errors.Is(err, fault.ErrInternal) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("with %s: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestCollectivesFollowTheSpecification(t *testing.T) {
	const (
		twoByTwo = "mhlo.num_replicas = 2 : i32, mhlo.num_partitions = 2 : i32"
		channel  = ", channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>"
		both     = "replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>"
	)
	reduce := func(attributes, combiner string) string {
		return `"stablehlo.all_reduce"(%x) <{` + attributes + `}> ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>):
			%c = stablehlo.` + combiner + ` %a, %b : tensor<i32>
			stablehlo.return %c : tensor<i32> })`
	}
	for _, c := range []struct {
		module string
		want   []int32
	}{
		{replicaCode(twoByTwo, reduce(both, "add")), []int32{101, 1010, 101, 1010}},
		{replicaCode(twoByTwo, reduce(both+channel, "add")), []int32{1111, 1111, 1111, 1111}},
		{replicaCode(twoByTwo, reduce("replica_groups = dense<> : tensor<0x0xi64>", "multiply")), []int32{100, 10000, 100, 10000}},
		{replicaCode(twoByTwo, reduce("use_global_device_ids, replica_groups = dense<[[0, 3], [2, 1]]> : tensor<2x2xi64>"+channel, "subtract")), []int32{-999, 90, 90, -999}},
		{replicaCode(twoByTwo, `"stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>`+channel+`}`), []int32{0, 1, 0, 100}},
		{replicaCode("", `"stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[3, 0], [1, 2]]> : tensor<2x2xi64>}`), []int32{1000, 10, 10, 1000}},
		{replicaCode("mhlo.num_replicas = 4 : i32", `"stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[2, 1]]> : tensor<1x2xi64>}`), []int32{0, 100, 100, 0}},
		{replicaCode("", reduce(byMesh("", `"a"`), "add")), []int32{101, 1010, 101, 1010}},
		{replicaCode("", reduce(byMesh(", device_ids=dense<[3, 0, 1, 2]> : tensor<4xi64>", `#stablehlo.axis_ref<name = "b">`), "subtract")), []int32{999, -90, -90, 999}},
		{`func.func @main(%x: tensor<i32>) -> tensor<i32> {
			%root = stablehlo.constant dense<1> : tensor<1xi32>
			%r = "stablehlo.collective_broadcast"(%x, %root) <{has_dynamic_root, ` + byMesh("", `"a"`) + `}> : (tensor<i32>, tensor<1xi32>) -> tensor<i32>
			return %r : tensor<i32> }`, []int32{100, 1000, 100, 1000}},
	} {
		one, b := must(translate.ParseFunc(c.module)), ir.NewBuilder()
		xs := b.Constant(array.From([]int32{1, 10, 100, 1000}, 4))
		all := b.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(4)}, []*ir.Value{xs},
			b.Region(ir.Repeat(array.Of(array.Int32), 2), func(p []*ir.Value) []*ir.Value { return b.Emit(ir.Call, one, p[1:]) }))
		wantResults(t, run(t, b.Finish("", all...)), array.From(c.want, 4))
		if _, err := interp.Run(t.Context(), one, []*array.Array{array.Scalar(array.Int32, 1)}); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "one of 4 replicas") {
			t.Errorf("one replica's code ran alone, with %v", err)
		}
	}
}

func TestMalformedShardings(t *testing.T) {
	good := string(read("sharded.mlir"))
	for _, c := range [][3]string{
		{`"m"=2`, `"m"=3`, "does not divide"},
		{`"m"=2`, `"m"=99999`, "from 1 to 65536"},
		{`"k"=2]`, `"k"=2], device_ids=[0, 0, 1, 2]`, "must be an order"},
		{"sdy.mesh @mesh", "sdy.mesh @other", "mesh is not defined"},
		{`[{"k", "m"}, {}]`, `[{"k", "k"}, {}]`, "twice"},
		{`[{"k", "m"}, {}]`, `[{"k", "m"}]`, "has 1 dimensions"},
		{`[{"k", "m"}, {}]`, `[{"k"}, {}], unreduced={"m"}`, "unreduced"},
		{"dense<[[0, 1], [2, 3]]>", "dense<[[0, 1], [2, 4]]>", "must be below 4"},
		{"dense<[[0, 1], [2, 3]]>", "dense<[[0, 1], [2, 2]]>", "twice"},
	} {
		if _, err := Parse("m", []byte(strings.Replace(good, c[0], c[1], 1))); err == nil || errors.Is(err, fault.ErrInternal) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}
