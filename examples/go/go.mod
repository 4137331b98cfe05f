module example

go 1.24

require pullback v0.0.0

replace pullback => ../../bindings/go
