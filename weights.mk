# `make weights` trains the shipped networks anew, from procedural scenes alone. It goes on where it was stopped.
# The results are $(OUT)/keyframes.safetensors and $(OUT)/dense.safetensors. Copy them to assets/ if they measure better.
OUT ?= runs/weights

export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
.SECONDARY:

HWM := .venv/bin/python -m hwm
# $(call collect,FIRST SEED,EPISODES,OPTIONS) explores with the weights that the target depends on, if any.
# A data set is there before it is whole, so a stamp says when it is.
collect = mkdir -p $(OUT) && $(HWM) collect --first-seed $(1) --episodes $(2) $(3) $(addprefix --model ,$^) \
	--out $(@:.done=.h5) && touch $@
# $(call train,STEPS,OPTIONS) trains on the data sets, and from the weights, that the target depends on.
train = $(HWM) train $(patsubst %.done,%.h5,$(filter %.done,$^)) $(addprefix --from ,$(filter %.safetensors,$^)) \
	--steps $(1) $(2) --out $@
sets = $(foreach name,$(1),$(OUT)/$(name).done)
SEARCHES := $(call sets,searched1 searched2 searched3)

.PHONY: all
all: $(OUT)/keyframes.safetensors $(OUT)/dense.safetensors

# The keyframe network.
$(OUT)/shown.done:
	$(call collect,1000000,500,--no-images)
$(OUT)/shown.safetensors: $(call sets,shown)
	$(call train,8000)

# The contact network, in three rounds.
$(OUT)/tried1.done:
	$(call collect,1000000,350,--explore)
$(OUT)/tried1.safetensors: $(OUT)/shown.safetensors $(call sets,tried1)
	$(call train,5000)
$(OUT)/tried2.done: $(OUT)/tried1.safetensors
	$(call collect,1100000,360)
$(OUT)/tried3.done:
	$(call collect,1200000,154,--arrangements)
$(OUT)/tried3.safetensors: $(OUT)/tried1.safetensors $(call sets,tried1 tried2 tried3)
	$(call train,12000)

# Searches, in three rounds: the first is blind, and each later one is guided by what those before have taught.
$(OUT)/searched1.done:
	$(call collect,1300000,280,--exercises)
$(OUT)/searched1.safetensors: $(OUT)/shown.safetensors $(call sets,searched1)
	$(call train,2400)
$(OUT)/searched2.done: $(OUT)/searched1.safetensors
	$(call collect,1400000,300,--exercises)
$(OUT)/searched2.safetensors: $(OUT)/shown.safetensors $(call sets,searched1 searched2)
	$(call train,5000)
$(OUT)/searched3.done: $(OUT)/searched2.safetensors
	$(call collect,1500000,380,--exercises)

# The stroke network learns from them all, and the dense baseline from the same data in as many steps.
$(OUT)/keyframes.safetensors: $(SEARCHES) $(OUT)/tried3.safetensors
	$(call train,15000)
$(OUT)/dense-shown.safetensors: $(call sets,shown)
	$(call train,8000,--predictor dense)
$(OUT)/dense.safetensors: $(SEARCHES) $(OUT)/dense-shown.safetensors
	$(call train,15000,--predictor dense)
