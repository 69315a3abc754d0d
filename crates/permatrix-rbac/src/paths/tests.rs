use permatrix_cond::Cond;

use super::cluster::Cluster;
use super::edges::{Actor, EdgeFinder};
use crate::interest::RBAC_GROUP as RBAC;
use crate::permission::{Permission, Subject};

/// A verb, a group, a resource, and a name unless that is empty.
type Rule<'a> = (&'a str, &'a str, &'a str, &'a str);

fn account(name: &str) -> Subject {
    Subject::new("ServiceAccount", Some("apps"), name)
}

/// The steps to `to` of an account with these rules. The account `owner` is bound as a user.
fn steps(rules: &[Rule], to: &Actor) -> Vec<&'static str> {
    let own = rules.iter().map(|&(verb, group, resource, name)| Permission {
        resource_name: (!name.is_empty()).then(|| name.into()),
        ..Permission::on_resource(account("actor"), verb, group, resource)
    });
    let owner = Subject::new("User", None, "system:serviceaccount:apps:owner");
    let all = own.chain([Permission::on_resource(owner, "*", "*", "*")]);
    let permissions = all.map(|held| (held, Cond::TRUE)).collect();
    let cluster = Cluster { minor: 34, permissions, ..Cluster::default() };
    let edges = EdgeFinder::new(&cluster).edges(&Actor::Subject(account("actor")));
    edges.iter().filter(|edge| edge.to == *to).map(|edge| edge.step.id).collect()
}

#[test]
fn a_secret_can_be_given_the_name_that_may_be_read() {
    let owner = Actor::Subject(account("owner"));
    let read = ("get", "", "secrets", "one");
    assert_eq!(steps(&[("create", "", "secrets", ""), read], &owner), ["token-secret"]);
    assert!(steps(&[("create", "", "secrets", "one"), read], &owner).is_empty());
}

#[test]
fn an_apply_creates_a_secret_of_a_given_name() {
    let rules = [("create", "", "secrets", "one"), ("patch", "", "secrets", "one")];
    assert_eq!(steps(&rules, &Actor::Subject(account("owner"))), ["apply-token-secret"]);
}

#[test]
fn the_names_of_a_new_role_have_to_agree() {
    let with_patch_of = |name| {
        let rules = [
            ("create", RBAC, "roles", ""),
            ("create", RBAC, "rolebindings", ""),
            ("escalate", RBAC, "roles", "one"),
            ("patch", RBAC, "roles", name),
        ];
        steps(&rules, &Actor::Admin("apps".into()))
    };
    assert_eq!(with_patch_of("one"), ["escalate-new-role"]);
    assert_eq!(with_patch_of(""), ["escalate-new-role"]);
    assert!(with_patch_of("two").is_empty());
}

#[test]
fn a_user_with_an_accounts_name_is_impersonated_as_the_account() {
    let user = Actor::Subject(Subject::new("User", None, "system:serviceaccount:apps:owner"));
    assert!(steps(&[("impersonate", "", "users", "")], &user).is_empty());
    assert_eq!(
        steps(&[("impersonate", "", "serviceaccounts", "")], &Actor::Subject(account("owner"))),
        ["impersonate-account"]
    );
}
