"""KinDER behind JSON lines. It runs in KinDER's own virtual environment, so it imports nothing of hwm.

A request is `{"reset": id, "seed": n}` or `{"step": action}`. The answer has every object's features
under KinDER's names, and `terminated`; that to a reset also has the table, which observations leave out.
"""

import json
import os
import sys
from importlib import import_module
from typing import Any


def serve() -> None:
    # PyBullet writes its warnings to the C-level standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    kinder, numpy = import_module("kinder"), import_module("numpy")
    kinder.register_all_environments()
    made: dict[str, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, Any] = {"terminated": False}
        if "reset" in request:
            if request["reset"] not in made:  # The backdrop is for pictures only, and slow to load.
                made[request["reset"]] = kinder.make(request["reset"], realistic_bg=False)
            environment = made[request["reset"]]
            vector, _ = environment.reset(seed=request["seed"])
            config = environment.unwrapped._object_centric_env.config
            answer["table"] = [*config.table_pose.position, *config.table_half_extents]
        else:
            vector, _, terminated, _, _ = environment.step(numpy.array(request["step"], dtype="float32"))
            answer["terminated"] = bool(terminated)
        state = environment.observation_space.devectorize(vector)
        answer["objects"] = {
            thing.name: dict(zip(state.type_features[thing.type], map(float, state[thing]), strict=True))
            for thing in state
        }
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
