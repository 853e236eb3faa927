(pick ring)
(stack ring peg)
