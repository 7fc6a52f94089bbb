package runner

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// turnsOutCut reports whether err says that the model must run in pieces, as it then does from now on.
func (m *Model[Tensor]) turnsOutCut(err error) bool {
	if !model.IsCut(err) {
		return false
	}
	m.cut.Store(true)
	return true
}

// Pieces is nil unless the model has turned out to be cut.
func (m *Model[Tensor]) Pieces() model.Pieces {
	if !m.cut.Load() {
		return nil
	}
	return m.pieces
}

func (m *Model[Tensor]) callPieces(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) (err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	if ctx == nil || out == nil {
		return fault.New(fault.ErrInvalid, "the context and the pointer to the result must not be nil")
	}
	inputs, _, err := m.bind(in)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(inputs, (*trace.Value).Traced) {
		return fault.New(fault.ErrInvalid, "an argument is traced: Call takes data, so within a traced function use Apply")
	}
	results, err := m.pieces.Run(ctx, ir.Each(inputs, (*trace.Value).Array))
	if err != nil {
		return err
	}
	*out = m.named(ir.Each(results, trace.Concrete))
	return nil
}

func (m *Model[Tensor]) compileFirstPiece(ctx context.Context, in map[string]Tensor) (_ *dispatch.Program, err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	_, types, err := m.bind(in)
	if err != nil {
		return nil, err
	}
	first, err := m.pieces.Prepare(ctx, types)
	if err != nil {
		return nil, err
	}
	return &first.(*dispatch.Piece[map[string]Tensor, map[string]Tensor]).Program, nil
}

func asFault(err *error) {
	if *err != nil {
		*err = trace.AsFault(*err)
	}
}
