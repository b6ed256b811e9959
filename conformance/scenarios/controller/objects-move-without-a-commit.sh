# An object stays when an edit of the spec brings it back while a sync waits, and when its Application is renamed.
source "$LAB_HOME/api-steps.sh"
cm precious | put one/all.yaml
hook wait PreSync | put two/hook.yaml
cm other | put two/all.yaml
commit
from() { app "{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {source: {path: $1}, syncPolicy: {automated: {prune: true}}}}"; }
from one; is yes exists configmap precious; ends Succeeded
uid=$(value configmap precious .metadata.uid)

from two; is yes exists pod wait
from one; finish wait
is yes eval 'field .status.history[].source.path | xargs | grep -qx "one two one" && echo yes'
is "$uid" value configmap precious .metadata.uid

# The controller learns of both changes at once.
"$LAB_HOME/engine" kill
APP=$NAME-renamed from one
kubectl -n argocd delete application "$APP" --wait=false
"$LAB_HOME/engine" start
is '' kubectl -n argocd get application "$APP" --ignore-not-found -o name
APP=$NAME-renamed status Synced
is "$uid" value configmap precious .metadata.uid

# The same where a parent renames its child, though the old one may take the objects back before it goes.
child() {
  put parent/child.yaml <<END
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: $NAME-$1, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io], annotations: {argocd.argoproj.io/sync-wave: "$2"}}
spec: {project: default, source: {repoURL: "@REPO@", path: three, targetRevision: main}, destination: {name: in-cluster, namespace: $NAME}, syncPolicy: {automated: {}}}
END
  commit
}
cm inherited | put three/all.yaml
child old 0; from parent; is yes exists configmap inherited
uid=$(value configmap inherited .metadata.uid)
child new 1; refresh
is '' kubectl -n argocd get application "$NAME-old" --ignore-not-found -o name
APP=$NAME-new status Synced
is "$uid" value configmap inherited .metadata.uid

# A renamed set cannot have the old one's Applications, so the sync fails, and nothing is pruned.
set_called() {
  put sets/set.yaml <<END
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: $NAME-$1, namespace: argocd}
spec:
  generators: [{list: {elements: [{}]}}]
  template:
    metadata: {name: $NAME-member}
    spec: {project: default, source: {repoURL: "@REPO@", path: four}, destination: {name: in-cluster, namespace: $NAME}, syncPolicy: {automated: {}}}
END
  commit
}
cm generated | put four/all.yaml
APP=$NAME-sets
set_called old; app '{spec: {source: {path: sets}}}'; sync; is yes exists configmap generated
uid=$(value configmap generated .metadata.uid)
set_called new; start_sync '{prune: true}'; ends Failed; like 'belongs to' problems
is "$uid" value configmap generated .metadata.uid
