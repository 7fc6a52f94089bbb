package node

import (
	"strconv"

	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// OutputType is the type of an output, or DT_INVALID if the node does not tell.
func (n *Node) OutputType(i int) pb.DataType {
	if n.Def == nil {
		return pb.DataType_DT_INVALID
	}
	for _, arg := range n.Def.Outputs {
		if count := n.count(arg); i >= count {
			i -= count
			continue
		}
		if fixed, err := strconv.ParseInt(arg.Type, 10, 32); err == nil {
			return pb.DataType(fixed)
		}
		attr := n.GetAttr()[arg.Type]
		if attr == nil {
			attr = n.Def.Attrs[arg.Type].Default
		}
		if types := attr.GetList().GetType(); i < len(types) {
			return types[i].Base()
		}
		return attr.GetType().Base()
	}
	return pb.DataType_DT_INVALID
}
