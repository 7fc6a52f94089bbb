package ir

import (
	"context"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

// Role says what a HostCall is for, and so what a pass or a back end may assume of it.
type Role uint8

// The roles.
const (
	// RoleCallback is any Go function. Nothing is known about it.
	RoleCallback Role = iota
	// RolePrint only prints.
	RolePrint
	// RoleCheck always fails. It stands in the branch that a failed check takes.
	RoleCheck
	// RoleModelCheck is a RoleCheck within a loaded model. Export leaves it out, as the model's own compiler would.
	RoleModelCheck
	// RoleDraw has no operands, and fills results of any shape with fresh random bits.
	RoleDraw

	// RoleRead marks a read of a variable while a function is traced. It is gone before any pass runs.
	RoleRead
	// RoleWrite marks a write in the same way.
	RoleWrite
	// RoleUndo saves the elements that an update in place is about to overwrite, and passes its indices on.
	RoleUndo

	// RoleReplicate runs the replicas of what was a Replicate.
	RoleReplicate
	// RoleExchange is where the replicas meet for what were Collectives.
	RoleExchange
	// RoleReplicaID stands for stablehlo.replica_id in a program that is being exported.
	RoleReplicaID

	// RoleTimer reads the clock before or after a kernel, for a profile.
	RoleTimer

	// RoleStep runs a pure op that is written in Go, such as one on strings.
	RoleStep
)

// Fails reports whether a call always ends the program with an error.
func (r Role) Fails() bool { return r == RoleCheck || r == RoleModelCheck }

// FillsResults reports whether a call writes all of its results, so that they need not be cleared first.
func (r Role) FillsResults() bool { return r == RoleReplicate || r == RoleExchange || r == RoleStep }

// Host is a Go function that a program calls.
type Host struct {
	Role    Role
	Name    string
	Results []array.Type
	// Run must not modify args, and may keep neither args nor results. An error from it ends the program.
	// It is nil where the driver of code compiled ahead of time does the work, and for a marker.
	Run func(ctx context.Context, args, results []*array.Array) error
	// Message gives the message of a check, with these texts in place of its operands.
	// Code that is compiled ahead of time cannot call Run, and reports this.
	Message func(operands []string) string
	// Step describes a RoleStep, which code that is compiled ahead of time runs too.
	Step *text.Call
}

// HasRole reports whether op is a HostCall with that role.
func (op *Op) HasRole(role Role) bool { return op.Kind == HostCall && op.Host().Role == role }

// Fails reports whether op is a HostCall that always fails.
func (op *Op) Fails() bool { return op.Kind == HostCall && op.Host().Role.Fails() }
