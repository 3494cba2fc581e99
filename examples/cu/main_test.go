//go:build gpu && cu

package main

func Example() {
	main()
	// Output: [2049 3072 0]
}
