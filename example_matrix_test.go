package weft_test

import (
	"fmt"
	"math"

	"github.com/weft/weft"
)

func ExampleTensor_MatrixTranspose() {
	fmt.Println(weft.Zeros(weft.Float32, 10, 2, 3).MatrixTranspose().Shape())
	// Output: [10 3 2]
}

func ExampleTensor_Diagonal() {
	a := weft.Iota(weft.Int32, 9).Reshape(3, 3)
	fmt.Println(a.Diagonal(0), a.Diagonal(1), a.Diagonal(-2))
	// Output: [0 4 8] [1 5] [6]
}

func ExampleTensor_DiagonalMatrix() {
	fmt.Println(weft.From([]int32{1, 2}).DiagonalMatrix(1))
	// Output:
	// [[0 1 0]
	//  [0 0 2]
	//  [0 0 0]]
}

func ExampleTensor_Trace() {
	fmt.Println(weft.Iota(weft.Int32, 8).Reshape(2, 2, 2).Trace())
	// Output: [3 11]
}

// This fits a line to four points.
func ExampleTensor_LeastSquares() {
	x, y := weft.From([]float64{0, 1, 2, 3}), weft.From([]float64{1, 3, 4, 8})
	design := weft.Stack(1, weft.Ones(weft.Float64, 4), x)
	fmt.Printf("intercept and slope: %.1f\n", design.LeastSquares(y))
	// Output: intercept and slope: [0.7 2.2]
}

func ExampleTensor_Inverse() {
	fmt.Printf("%.1f\n", weft.From([]float64{1, 2, 3, 4}, 2, 2).Inverse())
	// Output:
	// [[-2.0  1.0]
	//  [ 1.5 -0.5]]
}

func ExampleTensor_PseudoInverse() {
	fmt.Printf("%.2f\n", weft.From([]float64{3, 4}, 2, 1).PseudoInverse())
	// Output: [[0.12 0.16]]
}

func ExampleTensor_Det() {
	fmt.Printf("%.1f\n", weft.From([]float64{1, 2, 3, 4}, 2, 2).Det())
	// Output: -2.0
}

// The determinant, -10⁹⁰, would overflow a float32.
func ExampleTensor_LogDet() {
	sign, log := weft.Eye(weft.Float32, 3).Mul(-1e30).LogDet()
	fmt.Printf("%v %.1f\n", sign, log.Div(math.Ln10))
	// Output: -1 90.0
}

// The equation x′ = a·x turns x at unit speed, so this is a rotation by 30°.
func ExampleTensor_MatrixExp() {
	a := weft.From([]float64{0, -1, 1, 0}, 2, 2)
	fmt.Printf("%.3f\n", a.Mul(math.Pi/6).MatrixExp())
	// Output:
	// [[ 0.866 -0.500]
	//  [ 0.500  0.866]]
}

func ExampleTensor_QR() {
	q, r := weft.From([]float64{3, 1, 4, 2}, 2, 2).QR()
	fmt.Printf("%.1f\n%.1f\n", q, r)
	// Output:
	// [[-0.6 -0.8]
	//  [-0.8  0.6]]
	// [[-5.0 -2.2]
	//  [ 0.0  0.4]]
}

// This finds the nearest matrix of rank 1.
func ExampleTensor_SVD() {
	u, s, vh := weft.From([]float64{2, 1, 1, 2}, 2, 2).SVD()
	fmt.Printf("%.1f\n", u.Slice(1, 0, 1).Mul(s.At(0)).MatMul(vh.Slice(0, 0, 1)))
	// Output:
	// [[1.5 1.5]
	//  [1.5 1.5]]
}

func ExampleTensor_SingularValues() {
	s := weft.From([]float64{0, -8, 2, 0}, 2, 2).SingularValues()
	fmt.Printf("condition number: %.1f\n", s.At(0).Div(s.At(-1)))
	// Output: condition number: 4.0
}

// This finds the square root of a positive definite matrix.
func ExampleTensor_Eigh() {
	values, vectors := weft.From([]float64{5, 4, 4, 5}, 2, 2).Eigh()
	fmt.Printf("%.1f\n", vectors.Mul(values.Sqrt()).MatMul(vectors.MatrixTranspose()))
	// Output:
	// [[2.0 1.0]
	//  [1.0 2.0]]
}

func ExampleTensor_Eigvalsh() {
	fmt.Printf("%.1f\n", weft.From([]float64{5, 4, 4, 5}, 2, 2).Eigvalsh())
	// Output: [1.0 9.0]
}

// A Markov chain settles at the eigenvector of its greatest eigenvalue, which is 1.
func ExampleTensor_Eig() {
	values, vectors := weft.From([]float64{0.9, 0.4, 0.1, 0.6}, 2, 2).Eig()
	steady := vectors.MatrixTranspose().At(-1).Real()
	fmt.Printf("%.1f %.1f\n", values.Real(), steady.Div(steady.Sum()))
	// Output: [0.5 1.0] [0.8 0.2]
}

// The roots of x² - 2x + 5 are the eigenvalues of its companion matrix.
func ExampleTensor_Eigvals() {
	fmt.Printf("%.1f\n", weft.From([]float64{2, -5, 1, 0}, 2, 2).Eigvals())
	// Output: [(1.0-2.0i) (1.0+2.0i)]
}
