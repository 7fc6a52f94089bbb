package dataflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault"
)

// Unsupported lists all that keeps a model from running. It is a fault.ErrUnsupported.
type Unsupported struct {
	Ops     []UnsupportedOp
	Program Program // that has them
}

// UnsupportedOp is an op that is refused, perhaps with a reason, and the nodes that use it.
type UnsupportedOp struct {
	Op, Reason string
	Nodes      []string
}

func (u *Unsupported) Unwrap() error { return fault.ErrUnsupported }

func (u *Unsupported) Error() string {
	const mostNodes = 3
	var text strings.Builder
	text.WriteString("the model uses ops that weft does not support:")
	for _, op := range u.Ops {
		text.WriteString("\n  " + op.Op)
		if op.Reason != "" {
			text.WriteString(" (" + op.Reason + ")")
		}
		var names []string
		for _, name := range op.Nodes[:min(len(op.Nodes), mostNodes)] {
			names = append(names, strconv.Quote(name))
		}
		text.WriteString(" at " + strings.Join(names, ", "))
		if more := len(op.Nodes) - mostNodes; more > 0 {
			fmt.Fprintf(&text, " and %d more", more)
		}
	}
	return text.String()
}

// requireSupported returns an error unless every node of the program has a lowering.
func requireSupported(p Program) error {
	all, seen := &Unsupported{Program: p}, map[*Graph]bool{}
	for _, g := range []*Graph{p.Init, p.Graph} {
		g.walk(seen, func(n *node) {
			if n.Lower != nil {
				return
			}
			i := slices.IndexFunc(all.Ops, func(op UnsupportedOp) bool { return op.Op == n.Op && op.Reason == n.Refusal })
			if i < 0 {
				i, all.Ops = len(all.Ops), append(all.Ops, UnsupportedOp{Op: n.Op, Reason: n.Refusal})
			}
			all.Ops[i].Nodes = append(all.Ops[i].Nodes, n.Name)
		})
	}
	if len(all.Ops) == 0 {
		return nil
	}
	return fault.New(all, "%v", all)
}
