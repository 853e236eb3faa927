(pick-up b)
(stack b a)
