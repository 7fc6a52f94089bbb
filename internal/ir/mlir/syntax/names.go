package syntax

import "github.com/weft/weft/internal/ir"

// OpName is the name of an IR op in MLIR: StableHLO's or CHLO's, or else weft's own.
func OpName(kind ir.Kind) string {
	switch kind {
	case ir.Asin, ir.Acos, ir.Atan, ir.Sinh, ir.Cosh, ir.Asinh, ir.Acosh, ir.Atanh, ir.Erf, ir.Erfc, ir.ErfInv,
		ir.Lgamma, ir.Digamma, ir.BesselI1e, ir.NextAfter, ir.Zeta, ir.Polygamma, ir.TopK:
		return "chlo." + kind.String()
	case ir.Cumulative, ir.ParallelFor, ir.Extent, ir.Compact, ir.Linalg, ir.HostCall, ir.AcrossLanes, ir.Replicate, ir.Collective:
		return "weft." + kind.String()
	case ir.Call:
		return "func.call"
	default:
		return "stablehlo." + kind.String()
	}
}

// ReplicasAgree marks a module whose replicas all take the same inputs and give the same results.
const ReplicasAgree = "weft.replicas_agree"

// RoutineNames spells each ir.Routine in the attribute of weft.linalg.
var RoutineNames = []string{ir.LU: "lu", ir.QR: "qr", ir.HouseholderProduct: "householder_product", ir.Eigh: "eigh", ir.SVD: "svd"}

// IndexingNames names the attributes that hold the fields of an ir.Indexing.
type IndexingNames struct{ Window, Collapsed, OperandBatch, IndexBatch, Indexed string }

// The names in a gather and in a scatter.
var (
	GatherNames  = IndexingNames{"offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"}
	ScatterNames = IndexingNames{
		"update_window_dims", "inserted_window_dims", "input_batching_dims", "scatter_indices_batching_dims", "scatter_dims_to_operand_dims",
	}
)
