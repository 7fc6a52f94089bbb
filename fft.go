package weft

import "github.com/weft/weft/internal/ir"

// FFT returns the discrete Fourier transform along the last axis.
func (t Tensor) FFT() Tensor {
	return t.op("FFT", func(b builder, x node) node { return b.FFT(x, ir.FFTSpec{}) })
}

// IFFT undoes FFT.
func (t Tensor) IFFT() Tensor {
	return t.op("IFFT", func(b builder, x node) node { return b.FFT(x, ir.FFTSpec{Inverse: true}) })
}

// RFFT returns the first n/2+1 terms of the FFT of n real numbers, which determine the rest.
func (t Tensor) RFFT() Tensor {
	return t.op("RFFT", func(b builder, x node) node { return b.FFT(x, ir.FFTSpec{Real: true}) })
}

// IRFFT undoes the RFFT of n real numbers.
func (t Tensor) IRFFT(n int) Tensor {
	return t.op("IRFFT", func(b builder, x node) node {
		return b.FFT(x, ir.FFTSpec{Lengths: []int{n}, Inverse: true, Real: true})
	})
}

// FFTN returns the discrete Fourier transform along axes, or along all if none is given.
func (t Tensor) FFTN(axes ...int) Tensor {
	return t.op("FFTN", func(b builder, x node) node { return b.FFTAlong(x, axes, ir.FFTSpec{}) })
}

// IFFTN undoes FFTN.
func (t Tensor) IFFTN(axes ...int) Tensor {
	return t.op("IFFTN", func(b builder, x node) node { return b.FFTAlong(x, axes, ir.FFTSpec{Inverse: true}) })
}

// RFFTN is the FFTN of real numbers. Of the n terms along the last of axes it keeps the first n/2+1, which determine the rest.
func (t Tensor) RFFTN(axes ...int) Tensor {
	return t.op("RFFTN", func(b builder, x node) node { return b.FFTAlong(x, axes, ir.FFTSpec{Real: true}) })
}

// IRFFTN undoes the RFFTN of a signal that has n real numbers along the last of axes.
func (t Tensor) IRFFTN(n int, axes ...int) Tensor {
	return t.op("IRFFTN", func(b builder, x node) node {
		return b.FFTAlong(x, axes, ir.FFTSpec{Lengths: []int{n}, Inverse: true, Real: true})
	})
}
