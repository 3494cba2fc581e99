package main

func Example() {
	main()
	// Output:
	// kept 384 of 3840 weights
	// training on the pattern cuts the loss a hundredfold: true
}
