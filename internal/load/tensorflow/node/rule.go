package node

import "github.com/weft/weft/internal/load/dataflow"

// A Rule reads a node's attributes, at load, and returns how the node is lowered. It raises
// fault.ErrUnsupported to refuse the node. The lowering must not read attributes.
type Rule func(n *Node) dataflow.Lowering

// Table holds the rule for each op.
type Table map[string]Rule
