// Package replica runs the replicas of a Replicate op at the same time, and serves their
// collectives: through memory between goroutines, or through a Network between processes.
// It does not know how a replica's code runs, so every back end can use it.
package replica

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Plan describes a Replicate op and its collectives. It must not change once it has a Team.
type Plan struct {
	devices    []int
	network    Network // nil within one process
	pos        fault.Pos
	key        uint64
	partitions []*partition // the first is the one group of all
	sites      map[uint64]*Site
}

// partition is a division of the replicas into groups.
type partition struct {
	index  int
	groups [][]int
	ranks  [][]int // the groups, as devices
	group  []int   // by replica
	place  []int   // within that group
}

func (p *partition) peers(id int) []int { return p.groups[p.group[id]] }

// Site is a collective. Replicas may exchange data if they are at the same one.
type Site struct {
	ir.CollectiveSpec
	*partition
	pos            fault.Pos
	operands       []array.Type
	key            uint64 // the same in all processes that run the program
	source, target []int  // of a Permute, by replica: a place in its group, or -1
}

// NewPlan returns the plan of a Replicate op, with no collective yet. It raises a fault if the op's devices are another back end's.
func NewPlan(op *ir.Op) *Plan {
	spec := op.Attr.(ir.ReplicateSpec)
	p := &Plan{devices: spec.Devices, pos: op.Pos, sites: map[uint64]*Site{}}
	p.key = keyOf(op.Pos.Line, spec.Devices, ir.Types(op.Results))
	switch platform := spec.Platform.(type) {
	case nil:
	case Network:
		p.network = platform
		if platform.Len() != spec.Replicas() {
			panic(op.Fault(fault.ErrUnsupported, "each of the %v must run a replica, but there are %d replicas", platform, spec.Replicas()))
		}
	default:
		panic(op.Fault(fault.ErrUnsupported, "%v can only be used by a function that is compiled for them", platform))
	}
	p.partitionOf(ir.OneGroup(spec.Replicas()))
	return p
}

// Replicas is their number.
func (p *Plan) Replicas() int { return len(p.devices) }

// Local lists the replicas that run in this process.
func (p *Plan) Local() []int {
	if p.network != nil {
		return []int{slices.Index(p.devices, p.network.Rank())}
	}
	return ir.Axes(len(p.devices))
}

// Add returns the site of a Collective, or of several AllReduce ops on one element type and with one spec, which then run as one.
func (p *Plan) Add(ops ...*ir.Op) *Site {
	s := &Site{CollectiveSpec: ops[0].Attr.(ir.CollectiveSpec), pos: ops[0].Pos}
	for _, op := range ops {
		s.operands = append(s.operands, op.Args[0].Type)
	}
	s.key = keyOf(s.pos, s.CollectiveSpec, s.operands)
	if p.sites[s.key] != nil {
		return p.sites[s.key]
	}
	s.partition, p.sites[s.key] = p.partitionOf(s.Groups), s
	if s.Pattern == ir.Permute {
		s.source, s.target = ir.Repeat(-1, p.Replicas()), ir.Repeat(-1, p.Replicas())
		for _, pair := range s.Pairs {
			s.target[pair[0]], s.source[pair[1]] = s.place[pair[1]], s.place[pair[0]]
		}
	}
	return s
}

func (p *Plan) partitionOf(groups [][]int) *partition {
	for _, known := range p.partitions {
		if slices.EqualFunc(known.groups, groups, slices.Equal) {
			return known
		}
	}
	made := &partition{index: len(p.partitions), groups: groups, group: make([]int, p.Replicas()), place: make([]int, p.Replicas())}
	for i, group := range groups {
		made.ranks = append(made.ranks, ir.Pick(p.devices, group))
		for place, id := range group {
			made.group[id], made.place[id] = i, place
		}
	}
	p.partitions = append(p.partitions, made)
	return made
}

// keyOf never gives one of the small numbers that a vote reserves.
func keyOf(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return h.Sum64() | 1<<63
}

func (s *Site) String() string {
	if s.pos == (fault.Pos{}) {
		return fmt.Sprintf("%v of %v", s.Pattern, s.operands[0])
	}
	return fmt.Sprintf("%v of %v (%v)", s.Pattern, s.operands[0], s.pos)
}

// unmatched reports that replica id waits at s, and what another member of its group does.
func (s *Site) unmatched(id, other int, does string) error {
	return &fault.Error{Kind: fault.ErrInvalid, Pos: s.pos, Op: s.Pattern.String(), Message: fmt.Sprintf(
		"replica %d reaches this collective of %v, but replica %d %s: all replicas of a group must reach it, equally often", id, s.operands[0], other, does)}
}

const hasEnded = "has ended"

func isAt(s *Site) string { return "is at the " + s.String() }
