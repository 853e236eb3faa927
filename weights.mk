# `make weights` trains the shipped networks anew, from procedural scenes alone. It goes on where it was stopped.
# The results are $(OUT)/keyframes.safetensors and $(OUT)/dense.safetensors. Copy them to assets/ if they measure better.
OUT ?= runs/weights
JOBS ?= 2

export OMP_NUM_THREADS := 1
.NOTPARALLEL:
.SECONDARY:

HWM := .venv/bin/python -m hwm
# $(call collect,FIRST SEED,EPISODES,OPTIONS) explores with the weights that the target depends on, if any.
# A data set is there before it is whole, so a stamp says when it is.
collect = $(HWM) collect --first-seed $(1) --episodes $(2) $(3) $(addprefix --model ,$^) --jobs $(JOBS) \
	--out $(@:.done=.h5) && touch $@
# $(call train,STEPS,OPTIONS) trains on the data sets, and from the weights, that the target depends on.
train = $(HWM) train $(patsubst %.done,%.h5,$(filter %.done,$^)) $(addprefix --from ,$(filter %.safetensors,$^)) \
	--steps $(1) $(2) --out $@
sets = $(foreach name,$(1),$(OUT)/$(name).done)

.PHONY: all
all: $(OUT)/keyframes.safetensors $(OUT)/dense.safetensors

# The keyframe network.
$(OUT)/shown.done:
	mkdir -p $(OUT) && $(call collect,1000000,700,--no-images)
$(OUT)/shown.safetensors: $(call sets,shown)
	$(call train,10000)

# The contact and tool-use networks, in three rounds.
$(OUT)/tried1.done:
	$(call collect,1000000,390,--explore)
$(OUT)/tried1.safetensors: $(OUT)/shown.safetensors $(call sets,tried1)
	$(call train,5000)
$(OUT)/tried2.done: $(OUT)/tried1.safetensors
	$(call collect,1100000,402)
$(OUT)/tried2.safetensors: $(OUT)/tried1.safetensors $(call sets,tried1 tried2)
	$(call train,8000)
$(OUT)/tried3.done:
	$(call collect,1200000,176,--arrangements)
$(OUT)/tried3.safetensors: $(OUT)/tried2.safetensors $(call sets,tried1 tried2 tried3)
	$(call train,5000)

# The stroke network, in four: the first search is blind, and each later one is guided by the round before.
$(OUT)/searched1.done:
	$(call collect,1300000,360,--exercises)
$(OUT)/searched1.safetensors: $(OUT)/tried3.safetensors $(call sets,searched1)
	$(call train,2400)
$(OUT)/searched2.done: $(OUT)/searched1.safetensors
	$(call collect,1400000,340,--exercises)
$(OUT)/searched2.safetensors: $(OUT)/searched1.safetensors $(call sets,searched1 searched2)
	$(call train,4000)
$(OUT)/searched3.done: $(OUT)/searched2.safetensors
	$(call collect,1500000,330,--exercises)
$(OUT)/searched3.safetensors: $(OUT)/searched2.safetensors $(call sets,searched1 searched2 searched3)
	$(call train,11000)
$(OUT)/searched4.done: $(OUT)/searched3.safetensors
	$(call collect,1600000,80,--exercises)
$(OUT)/keyframes.safetensors: $(OUT)/searched3.safetensors $(call sets,searched1 searched2 searched3 searched4)
	$(call train,11000)

# The dense baseline, on the same data and for as many steps.
$(OUT)/dense-shown.safetensors: $(call sets,shown)
	$(call train,10000,--predictor dense)
$(OUT)/dense.safetensors: $(OUT)/dense-shown.safetensors $(call sets,searched1 searched2 searched3 searched4)
	$(call train,28400,--predictor dense)
