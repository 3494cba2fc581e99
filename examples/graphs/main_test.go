package main

func Example() {
	main()
	// Output:
	// accuracy on new graphs above 0.9: true
}
