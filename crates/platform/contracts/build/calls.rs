//! For each service in a .proto file: a trait, its implementation by a remote process,
//! its place in the directory, and the dispatch of encoded calls to it.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use protox::prost_reflect::{DescriptorPool, MethodDescriptor, ServiceDescriptor};

/// The folder of the traits that every service implements.
const EVERY_SERVICE: &str = "backstage";

pub fn generate(pool: &DescriptorPool) -> String {
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    pool.services().for_each(|service| by_owner.entry(owner(&service)).or_default().push(service));
    let traits: String = pool.services().map(|service| trait_and_remote(&service)).collect();
    let arms: String =
        pool.services().flat_map(|service| service.methods().collect::<Vec<_>>()).map(dispatch).collect();

    let (mut slots, mut accessors, mut remotes, mut owners) = Default::default();
    for (owner, services) in by_owner.iter().filter(|(owner, _)| *owner != EVERY_SERVICE) {
        let variant = heck::AsUpperCamelCase(owner);
        let (mut bounds, mut fill) = (String::new(), String::new());
        for service in services {
            let (name, slot) = (service.name(), service.name().to_snake_case());
            push(&mut slots, format!("{slot}: Slot<dyn {name}>,"));
            push(
                &mut accessors,
                format!("pub fn {slot}(&self) -> &dyn {name} {{ self.traits.{slot}.get() }}"),
            );
            push(&mut owners, format!("({:?}, Service::{variant}),", service.full_name()));
            bounds += &format!("{name} + ");
            fill += &format!("self.traits.{slot}.fill(service.clone());");
        }
        push(
            &mut accessors,
            format!(
                "pub fn provide_{owner}(&self, service: Arc<impl {bounds} Books + 'static>) {{
                    {fill} self.books[Service::{variant} as usize].fill(service);
                }}"
            ),
        );
        push(&mut remotes, format!("Service::{variant} => self.provide_{owner}(remote),"));
    }
    format!(
        "{traits}
        /// Each gRPC service, and the service of ours that answers it.
        pub const OWNERS: &[(&str, Service)] = &[{owners}];
        #[derive(Default)]
        struct Traits {{ {slots} }}
        impl Directory {{
            {accessors}
            fn provide_traits_of(&self, service: Service, remote: Arc<Remote>) {{ match service {{ {remotes} }} }}
            /// Answers an encoded call, such as `/suanpan.v1.Orders/GetOrder`, that was sent to `service`.
            pub fn answer_call<'a>(&'a self, service: Service, path: &str, request: Bytes) -> Option<Answer<'a>> {{
                Some(match path {{ {arms} _ => return None }})
            }}
        }}"
    )
}

fn push(code: &mut String, more: String) {
    *code += &more;
    *code += "\n";
}

fn owner(service: &ServiceDescriptor) -> String {
    service.parent_file().name().split('/').next().unwrap_or_default().into()
}

fn path(method: &MethodDescriptor) -> String {
    format!("/{}/{}", method.parent_service().full_name(), method.name())
}

fn trait_and_remote(service: &ServiceDescriptor) -> String {
    let (mut declared, mut remote) = (String::new(), String::new());
    for method in service.methods() {
        let (name, input, output) = (method.name().to_snake_case(), method.input(), method.output());
        let signature =
            format!("async fn {name}(&self, request: {}) -> Result<{}>", input.name(), output.name());
        let marked =
            method.method_descriptor_proto().options.as_ref().and_then(|options| options.idempotency_level);
        let is_named = |verbs: &[&str]| verbs.iter().any(|verb| method.name().starts_with(verb));
        let idempotent = marked.is_some() || is_named(&["Get", "List", "Audit"]);
        let slow =
            is_named(&["Audit", "Import", "Poll", "Reconcile", "Resync", "RetryPrinting", "WriteBook"]);
        push(&mut declared, format!("{signature};"));
        push(
            &mut remote,
            format!(
                "{signature} {{ self.call(Method {{ path: {:?}, idempotent: {idempotent}, slow: {slow} }}, request).await }}",
                path(&method)
            ),
        );
    }
    let (name, file) = (service.name(), service.parent_file());
    format!(
        "/// Described in `proto/{}`.
        #[async_trait] pub trait {name}: Send + Sync {{ {declared} }}
        #[async_trait] impl {name} for Remote {{ {remote} }}\n",
        file.name()
    )
}

fn dispatch(method: MethodDescriptor) -> String {
    let service = method.parent_service();
    format!(
        "{:?} => answer(request, move |request| self.{}({}).{}(request)),\n",
        path(&method),
        service.name().to_snake_case(),
        if owner(service) == EVERY_SERVICE { "service" } else { "" },
        method.name().to_snake_case(),
    )
}
