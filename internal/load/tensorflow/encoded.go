package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A node's type does not say what its variants hold. Only in a graph that encodes sparse or ragged tensors
// can they be those, so in any other an op that moves variants is still refused at load.

func hasEncoders(g *pb.Graph) bool {
	encoders := numeric.Encoders()
	among := func(nodes []*pb.Node) bool {
		return slices.ContainsFunc(nodes, func(n *pb.Node) bool { return encoders[n.GetOp()] != nil })
	}
	return among(g.GetNode()) || slices.ContainsFunc(g.GetLibrary().GetFunction(), func(f *pb.Function) bool { return among(f.GetNodeDef()) })
}

func (l *library) ruleFor(v *vertex) node.Rule {
	if l.encodes && (holdsVariants(v) || v.GetAttr()["Tparams"].GetType() == pb.DataType_DT_VARIANT) {
		if rule := numeric.OnEncoded(v.GetOp()); rule != nil {
			return rule
		}
	}
	return ruleFor(v)
}
