package syntax

import "github.com/weft/weft/internal/ir"

// OpName is the name of an IR op in MLIR: StableHLO's or CHLO's, or else weft's own.
func OpName(kind ir.Kind) string {
	switch {
	case kind.Has(ir.InCHLO):
		return "chlo." + kind.String()
	case kind.Has(ir.Nonstandard):
		return "weft." + kind.String()
	case kind == ir.Call:
		return "func.call"
	default:
		return "stablehlo." + kind.String()
	}
}

// ReplicasAgree marks a module whose replicas all take the same inputs and give the same results.
const ReplicasAgree = "weft.replicas_agree"

// RoutineNames spells each ir.Routine in the attribute of weft.linalg.
var RoutineNames = []string{ir.LU: "lu", ir.QR: "qr", ir.HouseholderProduct: "householder_product", ir.Eigh: "eigh", ir.SVD: "svd", ir.Eig: "eig"}

// IndexingNames names the attributes that hold the fields of an ir.Indexing.
type IndexingNames struct{ Window, Collapsed, OperandBatch, IndexBatch, Indexed string }

// The names in a gather and in a scatter.
var (
	GatherNames  = IndexingNames{"offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"}
	ScatterNames = IndexingNames{
		"update_window_dims", "inserted_window_dims", "input_batching_dims", "scatter_indices_batching_dims", "scatter_dims_to_operand_dims",
	}
)
