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
