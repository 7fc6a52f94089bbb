package tensorflow

import (
	"maps"
	"slices"
	"sync"

	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/pb"
	"github.com/weft/weft/internal/load/tensorflow/textual"
	"github.com/weft/weft/internal/load/tensorflow/tpu"
	"github.com/weft/weft/internal/load/tensorflow/variables"
)

// conversion builds an op that needs more than its node: functions, handles or what is known of its inputs.
type conversion func(s *scope, v *vertex, in []value) []value

func passAll(_ *scope, _ *vertex, in []value) []value { return in }

var structural = map[string]conversion{}

func init() {
	define := func(convert conversion, ops ...string) {
		for _, op := range ops {
			structural[op] = convert
		}
	}
	define((*scope).literal, "Const")
	define((*scope).placeholder, "Placeholder", "PlaceholderV2")
	define((*scope).fakeParam, "FakeParam")
	define(passAll, "Identity", "RefIdentity", "IdentityN", "PlaceholderWithDefault", "XlaClusterOutput")
	define(func(*scope, *vertex, []value) []value { return nil },
		"NoOp", "ControlTrigger", "DisableCopyOnRead", "TensorArrayCloseV3", "StackClose", "StackCloseV2")

	define((*scope).call, "PartitionedCall", "StatefulPartitionedCall")
	define((*scope).functionalIf, "If", "StatelessIf")
	define((*scope).functionalCase, "Case", "StatelessCase")
	define((*scope).functionalWhile, "While", "StatelessWhile")
	define((*scope).partition, "DynamicPartition")
	define((*scope).stitch, "DynamicStitch", "ParallelDynamicStitch")
	define((*scope).merge, "Merge", "RefMerge")
	define(func(_ *scope, v *vertex, _ []value) []value {
		v.Refuse("it is no part of a loop that TensorFlow would build")
		return nil
	}, "Enter", "RefEnter", "Exit", "RefExit", "NextIteration", "RefNextIteration", "LoopCond")

	define((*scope).metadata, "TPUReplicateMetadata")
	define((*scope).atEdge, "TPUReplicatedInput", "TPUReplicatedOutput")
	define((*scope).partitionedInput, "TPUPartitionedInput", "TPUPartitionedInputV2")
	define((*scope).partitionedCall, "TPUPartitionedCall")
	define((*scope).batchFunction, "BatchFunction")
	define((*scope).compilationResult, "TPUCompilationResult")
	define(unusable("there is no TPU to report on"), "ConfigureDistributedTPU", "ShutdownDistributedTPU")

	define((*scope).variable, "VarHandleOp", "VariableV2", "Variable")
	define((*scope).lookupTable, "HashTable", "HashTableV2", "MutableHashTable", "MutableHashTableV2",
		"MutableHashTableOfTensors", "MutableHashTableOfTensorsV2", "MutableDenseHashTable", "MutableDenseHashTableV2")
	define((*scope).tableFromFile, "InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
	define((*scope).tensorArray, "TensorArrayV3")
	define((*scope).tensorArrayGradient, "TensorArrayGradV3", "TensorArrayGradWithShape")
	define((*scope).stack, "Stack", "StackV2")
	define((*scope).stackPush, "StackPush", "StackPushV2")
	define((*scope).stackPop, "StackPop", "StackPopV2")
	define(func(s *scope, v *vertex, in []value) []value {
		return s.emit(v, lists.PushBack(in[1].fixed), s.tensors(in))
	}, "TensorListPushBack")
	define(func(s *scope, v *vertex, in []value) []value {
		return s.emit(v, lists.OptionalFromValue(allFixed(in)), s.tensors(in))
	}, "OptionalFromValue")
	// A call has its variables to itself.
	define(func(s *scope, _ *vertex, _ []value) []value { return []value{s.static("a lock")} }, "MutexV2", "MutexLock")
	define(func(*scope, *vertex, []value) []value { return nil }, "ConsumeMutexLock")

	define((*scope).assert, "Assert")
	define((*scope).print, "Print", "PrintV2")
	define((*scope).format, "StringFormat")
	define((*scope).restore, "RestoreV2")
}

var (
	variableOps  = sync.OnceValue(variables.Ops)
	variantRules = sync.OnceValue(lists.VariantRules)
	tpuRules     = sync.OnceValue(tpu.Rules)
	rules        = sync.OnceValue(func() node.Table {
		table := numeric.Rules()
		maps.Copy(table, lists.Rules())
		maps.Copy(table, tpuRules())
		maps.Copy(table, numeric.Encoders())
		table["CheckNumerics"], table["CheckNumericsV2"] = checkNumerics, checkNumerics
		return table
	})
)

func ruleFor(v *vertex) node.Rule {
	if rule := variantRules()[v.GetOp()]; rule != nil && v.GetAttr()["T"].GetType() == pb.DataType_DT_VARIANT {
		return rule
	}
	return rules()[v.GetOp()]
}

// openInputs is the dataflow.Node.Open of a vertex that a rule lowers.
func openInputs(v *vertex) int {
	if op := v.GetOp(); numeric.Has(op) && (variantRules()[op] == nil || !holdsVariants(v)) {
		return numeric.Open(op)
	}
	if tpuRules()[v.GetOp()] != nil || isPartitionedInput(v) {
		return 0
	}
	return dataflow.AllOpen // The ops on containers pin what they must, since a container may come from a variable.
}

var givesShape = map[string]bool{
	"Shape": true, "ShapeN": true, "Size": true, "Rank": true, "TensorListLength": true, "TensorListElementShape": true,
}

// hasEffect reports whether an op that weft knows must run even if nothing uses its outputs.
func hasEffect(op string) bool {
	return variableOps()[op].Writes || lists.Changes(op) ||
		slices.Contains([]string{"Assert", "CheckNumerics", "CheckNumericsV2", "Print", "PrintV2", "InitializeTableFromTextFile", "InitializeTableFromTextFileV2"}, op)
}

// Ops lists the supported ops in order.
func Ops() []string {
	ops := slices.Concat(slices.Collect(maps.Keys(structural)), slices.Collect(maps.Keys(variableOps())), slices.Collect(maps.Keys(rules())))
	ops = append(append(ops, textual.Ops()...), "Switch", "RefSwitch", switchN)
	slices.Sort(ops)
	return slices.DeleteFunc(slices.Compact(ops), func(op string) bool { return op == "RestoreV2" })
}
