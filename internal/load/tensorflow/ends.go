package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Ends names the nodes of a GraphDef whose outputs nothing uses, the last first.
// Those within TF1's loops and branches are left out, since they cannot always be fetched.
func (f *File) Ends() []string { return ends(f.graph) }

func ends(g *pb.Graph) (names []string) {
	used, depths := map[string]bool{}, map[string]int{}
	// TensorFlow writes a node after its inputs, but for a loop's back edge.
	for _, n := range g.GetNode() {
		depth, loops := 0, false
		for _, input := range n.GetInput() {
			name := parseTensorName(strings.TrimPrefix(input, "^")).node
			_, earlier := depths[name]
			used[name], depth, loops = true, max(depth, depths[name]), loops || !earlier
		}
		// A loop's value passes Enter, Merge, Switch and Exit, and a branch's Switch and Merge.
		switch op := strings.TrimPrefix(n.GetOp(), "Ref"); {
		case op == "Enter" || op == "Switch" || op == switchN:
			depth++
		case op == "Merge" && !loops:
			depth--
		case op == "Exit":
			depth -= 2
		}
		depths[n.GetName()] = max(depth, 0)
	}
	for _, n := range slices.Backward(g.GetNode()) {
		if op := n.GetOp(); !used[n.GetName()] && depths[n.GetName()] == 0 && len(n.GetInput()) > 0 && op != "NoOp" && op != "TPUCompilationResult" && !hasEffect(op) {
			names = append(names, n.GetName())
		}
	}
	return names
}
