module pullback

go 1.24
