package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
)

// This file holds the ops that only the last passes before native code make.

func init() {
	define(WordDot, "word_dot", 2, 1, inferDot)
	define(WordConv, "word_convolution", 2, 1, inferConv)
	define(LaneDot, "lane_dot", 3, 0, inferLaneDot)
	define(InMemory, "in_memory", 1, 0, func(op *Op) []array.Type { return Types(op.Args) })
	define(Words, "words", 1, 0, inferWords)
	define(Folded, "folded", 0, 0, func(op *Op) []array.Type { return Types(op.Attr.(*Recipe).Func.Body.Results) })
}

// LaneForm says which narrow integers a LaneDot multiplies.
type LaneForm isa.Dot

// Recipe computes a Folded: it is the one result of Func on Args, which are never modified.
type Recipe struct {
	Func *Func
	Args []*array.Array
}

// HasWords reports whether op is a WordDot or a WordConv.
func (op *Op) HasWords() bool { return op.Kind == WordDot || op.Kind == WordConv }

// Factors gives the types of a Contraction's operands, without any axis of words.
func (op *Op) Factors() (left, right array.Type) {
	left, right = op.Args[0].Type, op.Args[1].Type
	if op.HasWords() {
		left.Shape, right.Shape = left.Shape[:left.Rank()-1], right.Shape[:right.Rank()-1]
	}
	return left, right
}

// termType checks the element types of a Contraction, and returns that of its result.
func (op *Op) termType() array.DType {
	if !op.HasWords() {
		op.requireSameDTypes(op.Args...)
		return op.Args[0].DType
	}
	term := op.Regions[0]
	op.requireTypes("the parameters of the term", term.Params, WordsOf(op.Args...))
	op.require(len(term.Results) == 1 && term.Results[0].Rank() == 0, "the term must be one scalar")
	return term.Results[0].DType
}

// WordsOf lists the types of the words in one element of each operand of a WordDot or a WordConv.
func WordsOf(operands ...*Value) (words []array.Type) {
	for _, x := range operands {
		words = slices.Concat(words, Repeat(array.Of(x.DType), x.Shape[x.Rank()-1]))
	}
	return words
}

func inferLaneDot(op *Op) []array.Type {
	op.requireTypes("the operands", op.Args, Repeat(array.Of(array.Int32), 3))
	return Types(op.Args[:1])
}

func inferWords(op *Op) []array.Type {
	x, last := op.Args[0], op.Args[0].Rank()-1
	op.require(last >= 0 && x.Shape[last]*x.DType.Size()%4 == 0, "the last axis must fill whole words")
	return one(array.Int32, With(x.Shape, last, x.Shape[last]*x.DType.Size()/4))
}
