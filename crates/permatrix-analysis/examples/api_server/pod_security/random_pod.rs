//! Random pods, from the fields of the Pod API. Nothing here comes from permatrix's own tables.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::vocabulary::{CAPABILITIES, SELINUX_TYPES, SYSCTLS, unusual_sources, usual_sources};
use crate::pick;

struct Generator<'r> {
    rng: &'r mut Rng,
    /// How often, in a hundred, a field gets any value in place of a careful one.
    daring: u8,
    is_windows: bool,
    /// Whether it says so. It then may have no options for Windows.
    is_linux: bool,
    host_network: bool,
    host_process: bool,
    own_users: bool,
    ports: u16,
}

/// Its `metadata` and its `spec`. Most are valid.
pub fn random_pod(rng: &mut Rng) -> Json {
    let daring = pick(rng, &[0, 2, 4, 8, 15, 35]);
    let host_process = rng.u8(..30) == 0;
    let host_network = host_process || rng.u8(..100) < daring / 2;
    let is_windows = rng.u8(..if host_process { 2 } else { 10 }) == 0;
    let own_users = !is_windows && !host_network && rng.u8(..4) == 0;
    let is_linux = !is_windows && !host_process && rng.u8(..4) == 0;
    Generator {
        rng,
        daring,
        is_windows,
        is_linux,
        host_network,
        host_process,
        own_users,
        ports: 8000,
    }
    .pod()
}

impl Generator<'_> {
    fn dares(&mut self) -> bool {
        self.rng.u8(..100) < self.daring
    }

    fn one_of(&mut self, values: &Json) -> Json {
        self.rng.choice(values.as_array().map_or(&[][..], Vec::as_slice)).cloned().into()
    }

    fn some_of(&mut self, words: &[&'static str]) -> Vec<&'static str> {
        let count = self.rng.usize(1..3);
        self.rng.choose_multiple(words.iter().copied(), count)
    }

    /// Sets one of the values. For a null, the key is mostly left out.
    fn set(&mut self, object: &mut Json, key: &str, careful: Json, daring: Json) {
        let values = if self.dares() { daring } else { careful };
        let value = self.one_of(&values);
        if !value.is_null() || self.rng.u8(..6) == 0 {
            object[key] = value;
        }
    }

    fn pod(&mut self) -> Json {
        let mut spec = json!({});
        let off = || json!([null, null, false]);
        let network = if self.host_network { json!([true]) } else { off() };
        self.set(&mut spec, "hostNetwork", network.clone(), network);
        if !self.is_windows && !self.own_users {
            self.set(&mut spec, "hostPID", off(), json!([true, false]));
            self.set(&mut spec, "hostIPC", off(), json!([true, false]));
            self.set(&mut spec, "hostUsers", json!([null, null, true]), json!([null]));
        }
        if self.own_users {
            spec["hostUsers"] = false.into();
        }
        if self.is_windows || self.is_linux {
            spec["os"] = json!({"name": if self.is_linux { "linux" } else { "windows" }});
        }
        let on_pod = [self.rng.bool(), self.rng.bool(), self.rng.bool()];
        let context = self.pod_context(on_pod);
        self.set(&mut spec, "securityContext", json!([context]), json!([context, context, null]));

        let mut annotations = json!({});
        for (list, least) in [("containers", 1), ("initContainers", 0)] {
            let names = (0..self.rng.usize(least..3)).map(|it| format!("{}{it}", &list[..4]));
            let containers = Vec::from_iter(names.map(|name| {
                let container = self.container(&name, least == 0, on_pod.map(|it| !it));
                // Validation wants an annotation to agree with the field.
                if container["securityContext"]["appArmorProfile"].is_null() {
                    self.annotate(&mut annotations, &name);
                }
                container
            }));
            spec[list] = containers.into();
        }
        let volumes = Vec::from_iter((0..self.rng.usize(..4)).map(|index| self.volume(index)));
        self.set(&mut spec, "volumes", json!([volumes, volumes, null]), json!([volumes]));
        json!({"metadata": {"annotations": annotations}, "spec": spec})
    }

    fn annotate(&mut self, annotations: &mut Json, container: &str) {
        if self.rng.u8(..4) == 0 {
            let key = format!("container.apparmor.security.beta.kubernetes.io/{container}");
            let careful = json!(["runtime/default", "localhost/own", "", null]);
            self.set(annotations, &key, careful, json!(["unconfined"]));
            let lookalike = self.one_of(&json!([
                "example.com/apparmor",
                "seccomp.security.alpha.kubernetes.io/pod",
                "apparmor.security.beta.kubernetes.io/pod",
            ]));
            let lookalike = lookalike.as_str().unwrap_or_default();
            if self.dares() {
                annotations[lookalike] = "unconfined".into();
            }
        }
    }

    /// The fields that pods and containers share. The flags say which ones this level is to set.
    fn shared_context(&mut self, [non_root, seccomp, host_process]: [bool; 3]) -> Json {
        let mut context = json!({});
        let careful = if non_root { json!([true]) } else { json!([null, null, true]) };
        self.set(&mut context, "runAsNonRoot", careful, json!([null, false, true]));
        let options = match self.host_process {
            true if host_process => json!([{"hostProcess": true}]),
            true => json!([null, {}, {"hostProcess": true}]),
            false if self.is_linux => json!([null]),
            false => json!([null, null, null, {}, {"hostProcess": false}, {"hostProcess": null}]),
        };
        self.set(&mut context, "windowsOptions", options.clone(), options);
        if self.is_windows {
            return context;
        }
        self.set(&mut context, "runAsUser", json!([null, null, 1000, 10]), json!([0, 0, 1]));
        self.set(&mut context, "runAsGroup", json!([null, null, 0]), json!([0]));
        let (default, unconfined) =
            (json!({"type": "RuntimeDefault"}), json!({"type": "Unconfined"}));
        let own = json!({"type": "Localhost", "localhostProfile": "own"});
        let careful = if seccomp { json!([default, own]) } else { json!([null, null, default]) };
        self.set(&mut context, "seccompProfile", careful, json!([null, unconfined]));
        if self.rng.u8(..3) == 0 {
            let careful = json!([null, null, default, own]);
            self.set(&mut context, "appArmorProfile", careful, json!([unconfined]));
        }
        let careful = json!([
            null, null, null, {}, {"level": "s0:c1"}, {"type": "container_t", "user": ""},
            {"type": "", "role": null},
        ]);
        let typed = json!({"type": pick(self.rng, SELINUX_TYPES)});
        let daring = json!([typed, typed, typed, {"user": "system_u"}, {"role": "system_r"}]);
        self.set(&mut context, "seLinuxOptions", careful, daring);
        context
    }

    fn pod_context(&mut self, duties: [bool; 3]) -> Json {
        let mut context = self.shared_context(duties);
        if !self.is_windows {
            let names = self.some_of(SYSCTLS).into_iter();
            let sysctls = Vec::from_iter(names.map(|name| json!({"name": name, "value": "1"})));
            let careful = json!([null, null, null, null, [], sysctls[..1]]);
            self.set(&mut context, "sysctls", careful, json!([sysctls]));
        }
        context
    }

    fn container_context(&mut self, duties: [bool; 3]) -> Json {
        let mut context = self.shared_context(duties);
        if self.is_windows {
            return context;
        }
        self.set(&mut context, "privileged", json!([null, null, false]), json!([true, false]));
        // Validation refuses a privileged container that may not gain privileges.
        let careful = json!([(context["privileged"] != true).then_some(false)]);
        self.set(&mut context, "allowPrivilegeEscalation", careful, json!([true, null]));
        let daring = if self.own_users { json!(["Unmasked"]) } else { json!(["Default"]) };
        self.set(&mut context, "procMount", json!([null, null, "Default"]), daring);

        let mut capabilities = json!({});
        let daring = json!([null, [], ["all"], ["NET_RAW"], ["CAP_ALL"], [null]]);
        self.set(&mut capabilities, "drop", json!([["ALL"], ["NET_RAW", "ALL"]]), daring);
        let added = self.some_of(CAPABILITIES);
        let daring = json!([added, added, added, added, added, [null]]);
        self.set(&mut capabilities, "add", json!([null, [], ["NET_BIND_SERVICE"]]), daring);
        self.set(&mut context, "capabilities", json!([capabilities]), json!([capabilities, null]));
        context
    }

    fn container(&mut self, name: &str, is_init: bool, duties: [bool; 3]) -> Json {
        let mut container = json!({"name": name, "image": "app"});
        let context = self.container_context(duties);
        let daring = json!([context, context, context, context, null, {}]);
        self.set(&mut container, "securityContext", json!([context]), daring);
        let ports = Vec::from_iter((0..self.rng.usize(..3)).map(|_| self.port()));
        self.set(&mut container, "ports", json!([ports, null]), json!([ports]));
        if is_init && self.rng.bool() {
            return container;
        }
        // Of init containers, only a sidecar may have probes and hooks.
        if is_init {
            container["restartPolicy"] = "Always".into();
        }
        let handler = self.handler();
        match pick(
            self.rng,
            &["livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop"],
        ) {
            hook @ ("postStart" | "preStop") => container["lifecycle"][hook] = handler,
            probe => container[probe] = handler,
        }
        container
    }

    fn port(&mut self) -> Json {
        self.ports += 1;
        let mut port = json!({"containerPort": self.ports});
        self.set(&mut port, "hostPort", json!([null, null, 0]), json!([self.ports]));
        port
    }

    fn handler(&mut self) -> Json {
        let mut action = json!({"port": 80});
        self.set(&mut action, "host", json!([null, ""]), json!(["localhost", "db.invalid"]));
        self.one_of(&json!([
            null, {"httpGet": action}, {"tcpSocket": action}, {"httpGet": action, "tcpSocket": null},
            {"exec": {"command": ["true"]}},
        ]))
    }

    fn volume(&mut self, index: usize) -> Json {
        let sources = match self.dares() || self.dares() {
            true if self.rng.u8(..3) == 0 => json!([
                {"hostPath": {"path": "/"}}, {"hostPath": {"path": "/var/log", "type": ""}},
            ]),
            true => unusual_sources(),
            false => usual_sources(),
        };
        let mut volume = self.one_of(&sources);
        volume["name"] = format!("volume{index}").into();
        volume
    }
}
