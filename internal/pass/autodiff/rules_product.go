package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Dot] = bilinear(transposeDot)
	rules[ir.Conv] = bilinear(func(s *site, ct *ir.Value, operand int) *ir.Value {
		if operand == 0 {
			return s.convInputCotangent(ct)
		}
		return s.convKernelCotangent(ct)
	})
	rules[ir.FFT] = linear(transposeFFT)
}

func transposeDot(s *site, ct *ir.Value, operand int) *ir.Value {
	spec := s.op.Attr.(ir.DotSpec)
	leftFree, rightFree := spec.FreeAxes(s.x[0].Rank(), s.x[1].Rank())
	batches, contracts, frees := [][]int{spec.LeftBatch, spec.RightBatch}, [][]int{spec.LeftContract, spec.RightContract}, [][]int{leftFree, rightFree}
	axes, n := ir.Axes(ct.Rank()), len(spec.LeftBatch)
	inResult := [][]int{axes[n : n+len(leftFree)], axes[n+len(leftFree):]}

	other := 1 - operand
	// The product keeps the other operand's contracted axes in that operand's order.
	contracted := ir.Pick(contracts[operand], ir.Inverse(ranks(contracts[other])))
	if swapped := slices.Concat(batches[operand], contracted, frees[operand]); slices.IsSorted(swapped[n:]) {
		product := ir.DotSpec{LeftBatch: batches[other], LeftContract: frees[other], RightBatch: axes[:n], RightContract: inResult[other]}
		return s.Transpose(s.Op(ir.Dot, product, s.x[other], ct), ir.Inverse(swapped)...)
	}
	product := ir.DotSpec{LeftBatch: axes[:n], LeftContract: inResult[other], RightBatch: batches[other], RightContract: frees[other]}
	return s.Transpose(s.Op(ir.Dot, product, ct, s.x[other]), ir.Inverse(slices.Concat(batches[operand], frees[operand], contracted))...)
}

// splitAxis makes two axes of one, of which the first counts groups.
func (d deriver) splitAxis(x *ir.Value, axis, groups int) *ir.Value {
	return d.Reshape(x, slices.Insert(ir.With(x.Shape, axis, x.Shape[axis]/groups), axis, groups)...)
}

// moveGroups takes the groups out of one axis and makes them those of another.
func (d deriver) moveGroups(x *ir.Value, groups, from, to int) *ir.Value {
	if groups == 1 {
		return x
	}
	shape := ir.With(ir.With(x.Shape, from, x.Shape[from]/groups), to, x.Shape[to]*groups)
	return d.Reshape(d.MoveAxis(d.splitAxis(x, from, groups), from, to), shape...)
}

func swapFirstTwo(axes []int) []int { return slices.Concat([]int{axes[1], axes[0]}, axes[2:]) }

func (s *site) convInputCotangent(ct *ir.Value) *ir.Value {
	x, kernel, c := s.x[0], s.x[1], s.op.Attr.(ir.ConvSpec)
	groups := c.FeatureGroups * c.BatchGroups
	kernel = s.Op(ir.Reverse, ir.AxisList(c.Kernel[2:]), s.moveGroups(kernel, groups, c.Kernel[0], c.Kernel[1]))
	back := ir.ConvSpec{
		Window: reversed(c.Window, ir.Pick(x.Shape, c.Input[2:]), ir.Pick(ct.Shape, c.Output[2:])),
		Input:  c.Output, Kernel: swapFirstTwo(c.Kernel), Output: c.Input, FeatureGroups: groups, BatchGroups: 1,
	}
	return s.moveGroups(s.Op(ir.Conv, back, ct, kernel), c.BatchGroups, c.Input[1], c.Input[0])
}

// convKernelCotangent slides the cotangent over the input, and contracts the images.
func (s *site) convKernelCotangent(ct *ir.Value) *ir.Value {
	x, c := s.x[0], s.op.Attr.(ir.ConvSpec)
	w := ir.Window{Size: ir.Pick(ct.Shape, c.Output[2:]), Stride: c.Dilation, Low: c.Low, BaseDilation: c.BaseDilation, Dilation: c.Stride}
	for i, size := range w.Size {
		reach := dilated(size, c.Stride[i]) + dilated(c.Size[i], c.Dilation[i]) - 1
		w.High = append(w.High, reach-dilated(x.Shape[c.Input[2+i]], c.BaseDilation[i])-c.Low[i])
	}
	return s.Op(ir.Conv, ir.ConvSpec{
		Window: w, Input: swapFirstTwo(c.Input), Kernel: swapFirstTwo(c.Output), Output: swapFirstTwo(c.Kernel),
		FeatureGroups: c.BatchGroups, BatchGroups: c.FeatureGroups,
	}, x, ct)
}

// transposeFFT relies on the matrix of the complex transform being symmetric.
func transposeFFT(s *site, ct *ir.Value) []*ir.Value {
	spec := s.op.Attr.(ir.FFTSpec)
	last, length := ct.Rank()-1, spec.Lengths[len(spec.Lengths)-1]
	switch {
	case !spec.Real:
		return one(s.Op(ir.FFT, spec, ct))
	case !spec.Inverse:
		return one(s.realPart(s.Op(ir.FFT, ir.FFTSpec{Lengths: spec.Lengths}, s.padAxis(ct, last, 0, length-ct.Shape[last]))))
	}
	// A frequency also stands for its mirror image, unless it is that image itself.
	spectrum := s.Op(ir.FFT, ir.FFTSpec{Lengths: spec.Lengths, Real: true}, ct)
	weights := array.New(array.Of(spectrum.DType, spectrum.Shape[last]))
	for k := range weights.Len() {
		images := 2.0
		if k == 0 || 2*k == length {
			images = 1
		}
		weights.SetFloat(k, images/float64(array.Count(spec.Lengths)))
	}
	return one(s.Mul(s.Conj(spectrum), s.Broadcast(s.Constant(weights), spectrum.Shape, []int{last})))
}
