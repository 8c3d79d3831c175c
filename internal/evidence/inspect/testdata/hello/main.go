// Hello is the smallest program that has a dependency.
package main

import _ "golang.org/x/sync/semaphore"

func main() {}
